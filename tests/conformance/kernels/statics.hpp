// Kernels whose functions have statics with initialisers that can fail.
#pragma once

#include <accel/kernel.hpp>

namespace kernels {

inline int positive(int value) {
    ACCEL_ASSERT(value > 0);
    return value;
}

inline int inner_static(int value) {
    static const int kept = positive(value);
    return kept;
}

/// One initialiser runs inside another.
inline void read_statics(int value, accel::Span<int> out) {
    static const int kept = inner_static(value) + 1;
    out[accel::index()] = kept;
}
ACCEL_KERNEL(read_statics);

} // namespace kernels
