#pragma once

#include <accel/kernel.hpp>

inline void relu(accel::Span<float> values) {
    float& value = values[accel::index()];
    value = value > 0 ? value : 0;
}
ACCEL_KERNEL(relu);
