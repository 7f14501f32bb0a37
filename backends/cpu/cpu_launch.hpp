// One launch, and the sharing out of its blocks.
#pragma once

#include "base/thread_pool.hpp"
#include "hal/queues.hpp"

#include <accel/detail/cpu_block.hpp>

#include <atomic>
#include <vector>

namespace accel::detail {

/// A kernel with its arguments and its shape. The driver makes it when the launch is enqueued, the
/// stream's thread runs it, and any number of workers then take blocks from it at once.
class CpuLaunch {
public:
    /// Copies the request's parameters.
    CpuLaunch(const LaunchRequest& request, u32 wave_size);

    /// Runs every block, on the calling thread and on up to `cores` - 1 of the pool's. If
    /// memory runs out, the launch fails through its FaultRecord, as it does for a panic.
    void run(ThreadPool& pool, unsigned cores) noexcept;

    /// A run of consecutive blocks, by rank.
    struct Chunk {
        u64 begin = 0;
        u64 end = 0;
    };
    /// Returns the next blocks that no worker has taken, or an empty chunk at the end.
    Chunk take_chunk();

    /// Returns a block in which all is filled in but what differs from block to block.
    [[nodiscard]] const CpuBlock& pattern() const { return pattern_; }
    [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }
    [[nodiscard]] u32 block_threads() const { return block_threads_; }

    void run_threads(const CpuBlock& block, u64 begin, const u64& end) const {
        kernel_.run(block, arguments_.data(), begin, end);
    }

    /// For a grid barrier, which would otherwise wait for that block for ever.
    void note_ended_block() const {
        if (is_cooperative_) {
            std::atomic_ref(pattern_.header.context->grid.ended_blocks).fetch_add(1);
        }
    }

    /// Fails the launch, some of whose threads cannot run for lack of memory.
    void report_out_of_memory() const noexcept {
        kernel_.runtime->fail_launch(pattern_, Fault::out_of_memory, cpu_stack_bytes);
    }

private:
    /// Runs blocks on the calling thread until none is left to take.
    void work() noexcept;
    /// Gives each block a thread of its own, which the pool cannot promise.
    void run_together();

    struct alignas(128) Line {
        std::byte bytes[128];
    };

    CpuKernel kernel_;
    std::vector<Line> arguments_;
    CpuBlock pattern_;
    std::size_t shared_bytes_;
    u32 block_threads_;
    bool is_cooperative_;
    u64 blocks_ = 0;
    u64 chunk_blocks_ = 1;
    std::atomic<u64> next_block_ = 0;
};

} // namespace accel::detail
