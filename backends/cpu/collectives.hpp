// The rules by which a block's barriers and wave operations complete.
#pragma once

#include <accel/detail/cpu_block.hpp>

#include <span>

namespace accel::detail {

/// Completes every operation at which all its threads have arrived. No thread may be running:
/// `waiting` has, by rank, the operation at which each waits, or null for one that has ended.
/// Fills in the results, writes the ranks of the threads that can go on to `released`, which is as
/// long as `waiting`, and returns how many there are.
std::size_t complete_collectives(std::span<Collective* const> waiting, u32 wave_size,
                                 std::span<u32> released);

/// When threads wait and no operation completes, returns the rank of the one that is to say so.
u32 stuck_rank(std::span<Collective* const> waiting);

} // namespace accel::detail
