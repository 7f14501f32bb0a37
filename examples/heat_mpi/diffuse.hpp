#pragma once

#include <accel/kernel.hpp>

/// One explicit step of the heat equation for the rows of `after`. `before` has one more row above
/// them and one below. Beyond the plate's sides it is 0 degrees.
inline void diffuse(accel::Span<const double> before, accel::Span<double> after,
                    std::size_t width) {
    const auto cell = accel::index() + width;
    const auto column = cell % width;
    const double left = column > 0 ? before[cell - 1] : 0;
    const double right = column + 1 < width ? before[cell + 1] : 0;
    const double around = left + right + before[cell - width] + before[cell + width];
    after[accel::index()] = before[cell] + 0.2 * (around - 4 * before[cell]);
}
ACCEL_KERNEL(diffuse);
