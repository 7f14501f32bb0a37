// accel's side of the rows that need no service. peer/peer.cu has the same kernels in CUDA.
#pragma once

#include <accel/kernel.hpp>

namespace bench {

inline void add(accel::Span<const float> a, accel::Span<const float> b, accel::Span<float> c) {
    const auto i = accel::index();
    c[i] = a[i] + b[i];
}
ACCEL_KERNEL(add);

/// Timed with a count of 0, so that only the launch is measured, and checked with a larger one.
inline void step(accel::Span<const float> a, accel::Span<const float> b, accel::Span<float> c,
                 std::size_t count) {
    if (const auto i = accel::index(); i < count) {
        c[i] += a[i] * b[i];
    }
}
ACCEL_KERNEL(step);

} // namespace bench
