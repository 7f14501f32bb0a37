#pragma once

#include <accel/kernel.hpp>

/// Every lane gets the sum over its wave, whether that has 32 lanes or 64.
inline std::int64_t wave_sum(std::int64_t value) {
    for (auto distance = accel::wave_size() / 2; distance > 0; distance /= 2) {
        value += accel::shuffle_xor(value, distance);
    }
    return value;
}

/// Adds the values to total[0]. A block must be a whole number of waves.
inline void sum(accel::Span<const int> values, accel::Span<std::int64_t> total) {
    std::int64_t partial = 0;
    for (const auto i : accel::grid_stride(values.size())) {
        partial += values[i];
    }
    partial = wave_sum(partial);

    const auto of_wave = accel::shared<std::int64_t, 32>();
    const auto wave = accel::thread_rank() / accel::wave_size();
    if (accel::lane() == 0) {
        of_wave[wave] = partial;
    }
    accel::barrier();

    if (wave == 0) {
        const auto waves = accel::threads_per_block() / accel::wave_size();
        partial = wave_sum(accel::lane() < waves ? of_wave[accel::lane()] : 0);
        if (accel::lane() == 0) {
            accel::atomic_add(total[0], partial);
        }
    }
}
ACCEL_KERNEL(sum);
