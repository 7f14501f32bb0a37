#include "block_runner.hpp"

#include "collectives.hpp"

#include <algorithm>
#include <utility>

namespace accel::detail {

BlockRunner::BlockRunner() {
    // Nothing that a kernel calls may throw. A static array takes at least 16 bytes.
    idle_.reserve(cpu_block_threads);
    arrays_.reserve(cpu_shared_bytes / 16);
}

bool BlockRunner::run(CpuLaunch& launch) {
    launch_ = &launch;
    chunk_ = {};
    block_ = launch.pattern();
    block_.scheduler = this;
    block_.dynamic_shared = shared_;
    unstarted_ = block_end_ = 0;
    shared_used_ = launch.shared_bytes();
    arrays_.clear();

    for (;;) {
        if (unstarted_ < block_end_) {
            if (!start_loop()) {
                cancel_waiting();
                return false;
            }
        } else if (waiting_ > 0) {
            advance_collectives();
        } else if (!open_next_block()) {
            return true;
        }
    }
}

bool BlockRunner::open_next_block() {
    const Dim3 grid = block_.grid;
    Dim3& at = block_.position;
    if (chunk_.begin == chunk_.end) {
        if (block_end_ != 0) {
            launch_->note_ended_block();
        }
        chunk_ = launch_->take_chunk();
        if (chunk_.begin == chunk_.end) {
            return false;
        }
        const u64 row = chunk_.begin / grid.x;
        at = {static_cast<u32>(chunk_.begin % grid.x), static_cast<u32>(row % grid.y),
              static_cast<u32>(row / grid.y)};
    } else if (++at.x == grid.x) {
        at = at.y + 1 < grid.y ? Dim3{0, at.y + 1, at.z} : Dim3{0, 0, at.z + 1};
    }
    block_.first = chunk_.begin++ * launch_->block_threads();
    unstarted_ = block_.first;
    block_end_ = std::min(block_.first + launch_->block_threads(), block_.header.threads);
    return true;
}

bool BlockRunner::start_loop() {
    if (idle_.empty()) {
        ThreadLoop& loop = loops_[loop_count_];
        loop.fiber = Fiber::make(&loop_body, this);
        if (!loop.fiber) {
            return false;
        }
        ++loop_count_;
        idle_.push_back(&loop);
    }
    ThreadLoop& loop = *idle_.back();
    idle_.pop_back();
    resume(loop);
    return true;
}

void BlockRunner::resume(ThreadLoop& loop) {
    running_ = &loop;
    loop.fiber->resume();
}

void BlockRunner::loop_body(void* runner) {
    auto& self = *static_cast<BlockRunner*>(runner);
    for (;;) {
        self.run_unstarted();
        self.idle_.push_back(self.running_);
        self.running_->fiber->suspend();
    }
}

void BlockRunner::run_unstarted() {
    ThreadLoop& loop = *running_;
    do {
        loop.end = block_end_;
        launch_->run_threads(block_, std::exchange(unstarted_, block_end_), loop.end);
    } while (waiting_ == 0 && open_next_block());
}

/// Makes `index` the running loop's last thread.
void BlockRunner::leave_rest_to_others(u64 index) {
    if (index + 1 < running_->end) {
        unstarted_ = running_->end = index + 1;
    }
}

Wakeup BlockRunner::wait_at(u64 index, Collective& collective) noexcept {
    leave_rest_to_others(index);
    const u64 rank = index - block_.first;
    collectives_[rank] = &collective;
    waiters_[rank] = running_;
    ++waiting_;
    running_->fiber->suspend();
    return wakeup_;
}

void BlockRunner::end_thread(u64 index) noexcept {
    leave_rest_to_others(index);
    idle_.push_back(running_);
    running_->fiber->abandon();
}

void BlockRunner::wake(u32 rank, Wakeup wakeup) {
    collectives_[rank] = nullptr;
    --waiting_;
    wakeup_ = wakeup;
    resume(*waiters_[rank]);
}

/// Runs when every thread of the block that has not ended is waiting.
void BlockRunner::advance_collectives() {
    const std::span collectives(collectives_.data(), block_end_ - block_.first);
    const std::size_t count = complete_collectives(collectives, block_.wave_size, released_);
    for (std::size_t i = 0; i < count; ++i) {
        wake(released_[i], Wakeup::completed);
    }
    if (count == 0) {
        wake(stuck_rank(collectives), Wakeup::stuck);
        cancel_waiting();
    }
}

SplitRelease BlockRunner::release(SplitThreads& threads, const SplitCall* calls) noexcept {
    return split_.release(threads, calls, static_cast<u32>(block_end_ - block_.first),
                          block_.wave_size);
}

void BlockRunner::cancel_waiting() {
    for (u32 rank = 0; waiting_ > 0; ++rank) {
        if (collectives_[rank] != nullptr) {
            wake(rank, Wakeup::cancelled);
        }
    }
}

void* BlockRunner::shared(SharedKey key, std::size_t bytes, std::size_t alignment) noexcept {
    for (const SharedArray& array : arrays_) {
        if (array.key == key) {
            return array.address;
        }
    }
    void* address = shared_ + shared_used_;
    std::size_t room = cpu_shared_bytes - shared_used_;
    if (std::align(alignment, bytes, address, room) == nullptr) {
        return nullptr;
    }
    shared_used_ = cpu_shared_bytes - room + bytes;
    arrays_.push_back({key, address});
    return address;
}

} // namespace accel::detail
