// The collective operations of a block that a variant runs as loops over its threads.
#pragma once

#include <accel/detail/cpu_block.hpp>

#include <array>

namespace accel::detail {

/// Applies the rules of collectives.hpp to such a block. One worker uses it at a time.
class SplitBlock {
public:
    /// See CpuScheduler::release. The block has `count` threads.
    SplitRelease release(SplitThreads& threads, const SplitCall* calls, u32 count, u32 wave_size);

private:
    SplitRelease release_each(SplitThreads& threads, const SplitCall* calls, u32 count,
                              u32 wave_size);

    std::array<Collective, cpu_block_threads> collectives_{};
    std::array<Collective*, cpu_block_threads> waiting_{};
    std::array<u32, cpu_block_threads> ranks_{};
};

} // namespace accel::detail
