#include "grid.hpp"

#include "base/errors.hpp"
#include "block_runner.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace accel::detail {
namespace {

/// Enough to even out blocks of unequal cost, and few enough that each is a long run of memory.
constexpr u64 chunks_per_worker = 32;

/// Runners that are between launches, with their stacks. They last as long as the process, because
/// a launch may still be running at exit.
class Runners {
public:
    static Runners& instance() {
        static Runners& runners = *new Runners;
        return runners;
    }

    /// False if memory ran out.
    bool run(Grid& grid) noexcept try {
        std::unique_ptr<BlockRunner> runner = take();
        const bool completed = runner->run(grid);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(runner));
        return completed;
    } catch (const std::bad_alloc&) {
        return false;
    }

private:
    std::unique_ptr<BlockRunner> take() {
        const std::lock_guard lock(mutex_);
        if (idle_.empty()) {
            return std::make_unique<BlockRunner>();
        }
        std::unique_ptr<BlockRunner> runner = std::move(idle_.back());
        idle_.pop_back();
        return runner;
    }

    std::mutex mutex_;
    std::vector<std::unique_ptr<BlockRunner>> idle_;
};

} // namespace

Grid::Grid(const LaunchRequest& request, u32 wave_size)
    : kernel_(*reinterpret_cast<const CpuKernel*>(request.function)),
      arguments_(kernel_.argument_bytes / sizeof(Line) + 1), shared_bytes_(request.shared_bytes),
      block_threads_(request.block.x * request.block.y * request.block.z) {
    std::memcpy(arguments_.data(), request.parameters[0], kernel_.argument_bytes);
    std::memcpy(&pattern_.header, request.parameters[1], sizeof pattern_.header);
    pattern_.grid = request.grid;
    pattern_.size = request.block;
    pattern_.wave_size = wave_size;

    const u64 threads = pattern_.header.threads;
    blocks_ = std::min(u64{request.grid.x} * request.grid.y * request.grid.z,
                       threads / block_threads_ + (threads % block_threads_ != 0 ? 1 : 0));
}

Result<> Grid::run(ThreadPool& pool, unsigned cores) {
    chunk_blocks_ = std::max<u64>(1, blocks_ / (cores * chunks_per_worker));
    std::atomic<bool> completed = true;
    pool.run(static_cast<unsigned>(std::min<u64>(cores, blocks_)), [&](unsigned) {
        if (next_block_ < blocks_ && !Runners::instance().run(*this)) {
            completed = false;
        }
    });
    if (!completed) {
        return fail(
            ErrorKind::out_of_memory,
            "a kernel was cut short for lack of memory: each thread that waits at a barrier "
            "or a wave operation needs {} of address space. Use smaller blocks, or raise "
            "the process's memory limit",
            size_text(Fiber::stack_bytes));
    }
    return success();
}

Grid::Chunk Grid::take_chunk() {
    const u64 begin = next_block_.fetch_add(chunk_blocks_, std::memory_order_relaxed);
    return {std::min(begin, blocks_), std::min(begin + chunk_blocks_, blocks_)};
}

} // namespace accel::detail
