#pragma once

#include "trace.hpp"

#include <accel/kernel.hpp>

/// Adds the samples from `begin` to `end` to each pixel's sum.
inline void render(std::span<const Sphere> spheres, Frame frame, std::size_t begin, std::size_t end,
                   accel::Span<Vec3> sums) {
    const auto pixel = accel::index();
    sums[pixel] = sums[pixel] + sample_pixel(spheres, frame, pixel, begin, end);
}
ACCEL_KERNEL(render);
