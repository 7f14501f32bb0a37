// The rules by which a block's barriers and wave operations complete.
#pragma once

#include <accel/detail/cpu_block.hpp>

#include <span>

namespace accel::detail {

/// `waiting` has each thread's meeting by rank, or null for a thread that has ended: no thread may
/// be running. Fills in the results of all that can complete, writes their threads' ranks to
/// `released`, which is as long, and returns how many there are.
std::size_t complete_meetings(std::span<Meeting* const> waiting, u32 wave_size,
                              std::span<u32> released);

} // namespace accel::detail
