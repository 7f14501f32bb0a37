#include "cpu_launch.hpp"

#include "base/errors.hpp"
#include "base/threads.hpp"
#include "block_runner.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace accel::detail {
namespace {

/// This is enough to even out blocks of unequal cost, and leaves each chunk a long run of memory.
constexpr u64 chunks_per_worker = 32;

/// Runners wait here between launches, with their stacks, and empty slots are null. They last as
/// long as the process, because a launch may still be running at exit. There is no lock, since a
/// forked child could inherit one that is held.
constinit std::array<std::atomic<BlockRunner*>, 1024> idle_runners{};

std::unique_ptr<BlockRunner> take_runner() {
    for (std::atomic<BlockRunner*>& slot : idle_runners) {
        if (slot.load(std::memory_order_relaxed) != nullptr) {
            if (BlockRunner* const runner = slot.exchange(nullptr)) {
                return std::unique_ptr<BlockRunner>(runner);
            }
        }
    }
    return std::make_unique<BlockRunner>();
}

void keep_runner(std::unique_ptr<BlockRunner> runner) {
    BlockRunner* const kept = runner.release();
    for (std::atomic<BlockRunner*>& slot : idle_runners) {
        BlockRunner* seen = slot.load(std::memory_order_relaxed);
        if (seen == nullptr && slot.compare_exchange_strong(seen, kept)) {
            return;
        }
    }
    delete kept;
}

} // namespace

CpuLaunch::CpuLaunch(const LaunchRequest& request, u32 wave_size)
    : kernel_(*reinterpret_cast<const CpuKernel*>(request.function)),
      arguments_(kernel_.argument_bytes / sizeof(Line) + 1), shared_bytes_(request.shared_bytes),
      block_threads_(request.block.x * request.block.y * request.block.z),
      is_cooperative_(request.is_cooperative) {
    std::memcpy(arguments_.data(), request.parameters[0], kernel_.argument_bytes);
    std::memcpy(&pattern_.header, request.parameters[1], sizeof pattern_.header);
    pattern_.grid = request.grid;
    pattern_.size = request.block;
    pattern_.wave_size = wave_size;

    const u64 threads = pattern_.header.threads;
    blocks_ = std::min(u64{request.grid.x} * request.grid.y * request.grid.z,
                       threads / block_threads_ + (threads % block_threads_ != 0 ? 1 : 0));
}

void CpuLaunch::run(ThreadPool& pool, unsigned cores) noexcept try {
    if (is_cooperative_) {
        run_together();
        return;
    }
    chunk_blocks_ = std::max<u64>(1, blocks_ / (cores * chunks_per_worker));
    pool.run(static_cast<unsigned>(std::min<u64>(cores, blocks_)), [this](unsigned) { work(); });
} catch (const std::bad_alloc&) {
    report_out_of_memory();
}

void CpuLaunch::run_together() {
    std::vector<std::thread> others;
    const Result<> started = without_throwing([&]() -> Result<> {
        others.reserve(blocks_);
        while (others.size() + 1 < blocks_) {
            others.push_back(start_thread("accel-block", [this] { work(); }));
        }
        return success();
    });
    // The blocks that did start see the failure, and stop waiting.
    if (started) {
        work();
    } else {
        report_out_of_memory();
    }
    for (std::thread& other : others) {
        other.join();
    }
}

void CpuLaunch::work() noexcept try {
    if (next_block_ < blocks_) {
        std::unique_ptr<BlockRunner> runner = take_runner();
        running_kernel = kernel_.runtime;
        const bool is_complete = runner->run(*this);
        running_kernel = nullptr;
        // A runner that ran out of memory is dropped, which gives back the stacks that it did get.
        if (is_complete) {
            keep_runner(std::move(runner));
        } else {
            report_out_of_memory();
        }
    }
} catch (const std::bad_alloc&) {
    running_kernel = nullptr;
    report_out_of_memory();
}

CpuLaunch::Chunk CpuLaunch::take_chunk() {
    const u64 begin = next_block_.fetch_add(chunk_blocks_, std::memory_order_relaxed);
    return {std::min(begin, blocks_), std::min(begin + chunk_blocks_, blocks_)};
}

} // namespace accel::detail
