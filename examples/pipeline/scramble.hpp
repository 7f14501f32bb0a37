#pragma once

#include <accel/kernel.hpp>

/// Stands for real work.
inline std::uint32_t scrambled(std::uint32_t value) {
    for (int round = 0; round < 64; ++round) {
        value = (value ^ value >> 15) * 0x2c1b3c6d + 1;
    }
    return value;
}

inline void scramble(accel::Span<std::uint32_t> values) {
    values[accel::index()] = scrambled(values[accel::index()]);
}
ACCEL_KERNEL(scramble);
