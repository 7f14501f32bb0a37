// These kernels make the workloads' inputs on the device, and are never timed.
#pragma once

#include "textbook.hpp"

namespace bench::textbook {

template <class T>
void randomise(Span<T> out, std::uint32_t seed, float low, float high) {
    std::uint32_t state = scramble(static_cast<std::uint32_t>(accel::index()) + scramble(seed));
    out[accel::index()] = static_cast<T>(low + (high - low) * uniform(state));
}

/// Each row's columns lie within 2048 of the diagonal.
inline void band(Span<const int> starts, Span<int> columns) {
    const auto row = accel::index(), rows = starts.size() - 1;
    for (int k = starts[row]; k < starts[row + 1]; ++k) {
        columns[k] = static_cast<int>((row + rows - 2048 + scramble(k) % 4096) % rows);
    }
}

} // namespace bench::textbook
