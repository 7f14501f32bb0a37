#pragma once

#include <accel/kernel.hpp>

inline void add(accel::Span<const float> a, accel::Span<const float> b, accel::Span<float> c) {
    const auto i = accel::index();
    c[i] = a[i] + b[i];
}
ACCEL_KERNEL(add);
