// Random data, and checks of it that use every core.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {

/// Element `i` of a random sequence in [-1, 1). A mean of zero keeps sums small, so that rounding
/// cannot hide a lost tile.
inline float random_float(std::uint64_t seed, std::uint64_t i) {
    std::uint64_t bits = ((seed << 40) + i) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<float>(static_cast<int>(bits >> 40)) * 0x1p-23F - 1;
}

inline constexpr std::uint64_t seed_a = 1;
inline constexpr std::uint64_t seed_b = 2;

void fill_random(std::span<float> values, std::uint64_t seed);

/// Each judges a result that was computed from the sequences a and b.
bool is_copy_of_a(std::span<const float> result);
bool is_a_plus_b(std::span<const float> result);
bool is_scan_of_a(std::span<const float> result);
bool is_sum_of_a(float result, std::size_t count);

/// Returns the largest difference over the largest expected magnitude, or infinity for any NaN.
template <class T>
double relative_difference(const T* got, const T* expected, std::size_t count) {
    double apart = 0;
    double largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (std::isnan(got[i] - expected[i])) {
            return INFINITY;
        }
        apart = std::max<double>(apart, std::abs(got[i] - expected[i]));
        largest = std::max<double>(largest, std::abs(expected[i]));
    }
    return apart / largest;
}

} // namespace bench
