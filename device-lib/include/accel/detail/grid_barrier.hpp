// The kernel's side of accel/cooperative.hpp.
#pragma once

#include <accel/atomic.hpp>
#include <accel/block.hpp>
#include <accel/index.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail {

/// One thread of each block calls this. It returns false if the launch has failed, since a block
/// may then never arrive.
inline bool meet_other_blocks(Place place) {
    constexpr u32 top_bit = 1U << 31;
    GridBarrier& grid = target::launch().context->grid;
    const Dim3 size = grid_size();
    const u32 share = block_rank() == 0 ? top_bit - (size.x * size.y * size.z - 1) : 1;
    const u32 before = accel::atomic_add(grid.arrivals, share, Order::release);
    for (u32 turn = 1;; ++turn) {
        const bool has_ended =
            !ACCEL_DETAIL_GPU && accel::atomic_load(grid.ended_blocks, Order::acquire) != 0;
        if (((accel::atomic_load(grid.arrivals) ^ before) & top_bit) != 0) {
            accel::fence(Order::acquire);
            return true;
        }
        // A GPU's barrier is usually over within that many turns.
        if (!ACCEL_DETAIL_GPU || turn > 64) {
            if (launch_has_failed()) {
                return false;
            }
            if (has_ended) {
                fail_with(Fault::stuck_grid, place);
            }
            accel::pause(100);
        }
    }
}

inline void wait_for_grid(Place place) {
    if ((target::launch().kernel & cooperative_flag) == 0) [[unlikely]] {
        fail_with(Fault::not_cooperative, place);
    }
    const Span<u32> words = accel::shared<u32, 2>(place);
    u32& leader = words[0];
    u32& has_met = words[1];
    // Any thread may have ended, so the one whose store lasts acts for the block.
    accel::atomic_store<Scope::block>(leader, thread_rank());
    accel::barrier(place);
    if (leader == thread_rank()) {
        has_met = 0;
        has_met = meet_other_blocks(place) ? 1 : 0;
    }
    accel::barrier(place);
    if (has_met == 0) {
        target::end_thread();
    }
}

} // namespace accel::detail

ACCEL_DETAIL_END_INLINE
