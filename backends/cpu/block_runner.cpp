#include "block_runner.hpp"

#include "meetings.hpp"

#include <algorithm>
#include <utility>

namespace accel::detail {

BlockRunner::BlockRunner() {
    // Nothing that a kernel calls may throw. A static array takes at least 16 bytes.
    idle_.reserve(cpu_block_threads);
    arrays_.reserve(cpu_shared_bytes / 16);
}

bool BlockRunner::run(Grid& grid) {
    grid_ = &grid;
    chunk_ = {};
    block_ = grid.pattern();
    block_.scheduler = this;
    block_.dynamic_shared = shared_;
    unstarted_ = block_end_ = 0;
    shared_used_ = grid.shared_bytes();
    arrays_.clear();

    for (;;) {
        if (unstarted_ < block_end_) {
            if (!start_strand()) {
                drop_waiting();
                return false;
            }
        } else if (waiting_ > 0) {
            advance_meetings();
        } else if (!open_next_block()) {
            return true;
        }
    }
}

bool BlockRunner::open_next_block() {
    const Dim3 grid = block_.grid;
    Dim3& at = block_.position;
    if (chunk_.begin == chunk_.end) {
        chunk_ = grid_->take_chunk();
        if (chunk_.begin == chunk_.end) {
            return false;
        }
        const u64 row = chunk_.begin / grid.x;
        at = {static_cast<u32>(chunk_.begin % grid.x), static_cast<u32>(row % grid.y),
              static_cast<u32>(row / grid.y)};
    } else if (++at.x == grid.x) {
        at = at.y + 1 < grid.y ? Dim3{0, at.y + 1, at.z} : Dim3{0, 0, at.z + 1};
    }
    block_.first = chunk_.begin++ * grid_->block_threads();
    unstarted_ = block_.first;
    block_end_ = std::min(block_.first + grid_->block_threads(), block_.header.threads);
    return true;
}

bool BlockRunner::start_strand() {
    if (idle_.empty()) {
        Strand& strand = strands_[strand_count_];
        strand.fiber = Fiber::make(&strand_body, this);
        if (!strand.fiber) {
            return false;
        }
        ++strand_count_;
        idle_.push_back(&strand);
    }
    Strand& strand = *idle_.back();
    idle_.pop_back();
    resume(strand);
    return true;
}

void BlockRunner::resume(Strand& strand) {
    running_ = &strand;
    strand.fiber->resume();
}

void BlockRunner::strand_body(void* runner) {
    auto& self = *static_cast<BlockRunner*>(runner);
    for (;;) {
        self.run_unstarted();
        self.idle_.push_back(self.running_);
        self.running_->fiber->suspend();
    }
}

void BlockRunner::run_unstarted() {
    Strand& strand = *running_;
    do {
        strand.end = block_end_;
        grid_->run_threads(block_, std::exchange(unstarted_, block_end_), strand.end);
    } while (waiting_ == 0 && open_next_block());
}

/// Makes `index` the running strand's last thread.
void BlockRunner::leave_rest_to_others(u64 index) {
    if (index + 1 < running_->end) {
        unstarted_ = running_->end = index + 1;
    }
}

bool BlockRunner::meet(u64 index, Meeting& meeting) noexcept {
    leave_rest_to_others(index);
    const u64 rank = index - block_.first;
    meetings_[rank] = &meeting;
    waiters_[rank] = running_;
    ++waiting_;
    running_->fiber->suspend();
    if (verdict_ == Verdict::dropped) {
        end_thread(index);
    }
    return verdict_ == Verdict::met;
}

void BlockRunner::end_thread(u64 index) noexcept {
    leave_rest_to_others(index);
    idle_.push_back(running_);
    running_->fiber->abandon();
}

void BlockRunner::wake(u32 rank, Verdict verdict) {
    meetings_[rank] = nullptr;
    --waiting_;
    verdict_ = verdict;
    resume(*waiters_[rank]);
}

/// Every thread that has not ended is waiting.
void BlockRunner::advance_meetings() {
    const std::span meetings(meetings_.data(), block_end_ - block_.first);
    const std::size_t count = complete_meetings(meetings, block_.wave_size, released_);
    for (std::size_t i = 0; i < count; ++i) {
        wake(released_[i], Verdict::met);
    }
    if (count == 0) {
        // A stuck wave operation also holds up any barrier, so it is the better one to blame.
        auto culprit = std::ranges::find_if(meetings, [](const Meeting* meeting) {
            return meeting != nullptr && meeting->kind != Meeting::Kind::barrier;
        });
        if (culprit == meetings.end()) {
            culprit = std::ranges::find_if(
                meetings, [](const Meeting* meeting) { return meeting != nullptr; });
        }
        wake(static_cast<u32>(culprit - meetings.begin()), Verdict::stuck);
        drop_waiting();
    }
}

void BlockRunner::drop_waiting() {
    for (u32 rank = 0; waiting_ > 0; ++rank) {
        if (meetings_[rank] != nullptr) {
            wake(rank, Verdict::dropped);
        }
    }
}

void* BlockRunner::shared(const void* site, std::size_t bytes, std::size_t alignment) noexcept {
    for (const SharedArray& array : arrays_) {
        if (array.site == site) {
            return array.address;
        }
    }
    void* address = shared_ + shared_used_;
    std::size_t room = cpu_shared_bytes - shared_used_;
    if (std::align(alignment, bytes, address, room) == nullptr) {
        return nullptr;
    }
    shared_used_ = cpu_shared_bytes - room + bytes;
    arrays_.push_back({site, address});
    return address;
}

} // namespace accel::detail
