// Launches whose blocks all run at once, and so can wait for each other.
#pragma once

#include <accel/detail/grid_barrier.hpp>

#if ACCEL_HOST
#include <accel/shape.hpp>
#endif

namespace accel {

/// Waits for every thread of the launch that has not ended, and makes their earlier writes visible.
/// Every block must reach the same call. It panics unless the launch is Cooperative.
inline void grid_barrier(detail::Place place = detail::Place::here()) {
    detail::wait_for_grid(place);
}

#if ACCEL_HOST

/// Stands in place of a Shape. The launch is refused if it has more blocks than the device can run
/// at once, which is the kernel's occupancy() times the device's compute_units.
struct Cooperative {
    Grid grid;
    Block block;
    std::size_t shared_bytes = 0;

    constexpr operator detail::LaunchSize() const {
        detail::LaunchSize size(Shape{grid, block, shared_bytes});
        size.is_cooperative = true;
        return size;
    }
};

#endif

} // namespace accel
