// One launch, and the sharing out of its blocks.
#pragma once

#include "base/thread_pool.hpp"
#include "hal/platform.hpp"

#include <accel/detail/cpu_block.hpp>

#include <atomic>
#include <vector>

namespace accel::detail {

inline constexpr u32 cpu_block_threads = 1024;

class Grid {
public:
    /// Copies the request's parameters.
    Grid(const LaunchRequest& request, u32 wave_size);

    /// Runs every block, on the calling thread and on up to `cores` - 1 of the pool's.
    Result<> run(ThreadPool& pool, unsigned cores);

    struct Chunk {
        u64 begin = 0;
        u64 end = 0;
    };
    /// The next blocks that no worker has taken. Empty at the end.
    Chunk take_chunk();

    /// Has all but what differs from block to block.
    [[nodiscard]] const CpuBlock& pattern() const { return pattern_; }
    [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }
    [[nodiscard]] u32 block_threads() const { return block_threads_; }

    void run_threads(const CpuBlock& block, u64 begin, const u64& end) const {
        kernel_.run(block, arguments_.data(), begin, end);
    }

private:
    struct alignas(128) Line {
        std::byte bytes[128];
    };

    CpuKernel kernel_;
    std::vector<Line> arguments_;
    CpuBlock pattern_;
    std::size_t shared_bytes_;
    u32 block_threads_;
    u64 blocks_ = 0;
    u64 chunk_blocks_ = 1;
    std::atomic<u64> next_block_ = 0;
};

} // namespace accel::detail
