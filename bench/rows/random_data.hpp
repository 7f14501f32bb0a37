// Making and comparing data on a device, for files of accel_add_sources.
#pragma once

#include "gpu.hpp"

#include <accel/parallel.hpp>

namespace bench {

/// Integers have random bits, and floats are in [-1, 1).
template <class T>
accel::View<T> random_data(std::size_t count, std::uint64_t seed) {
    const accel::View data = gpu().allocate<T>(count, accel::uninitialized).value();
    accel::for_each(gpu(), count, [=](std::size_t i) {
        accel::Philox random(seed, i);
        if constexpr (std::integral<T>) {
            const std::uint64_t high = random();
            data[i] = static_cast<T>(high << 32 | random());
        } else {
            data[i] = 2 * random.uniform<T>() - 1;
        }
    }).value();
    return data;
}

template <class T>
void require_equal(const accel::View<T>& ours, const accel::View<T>& theirs, T tolerance = 0) {
    const auto differs = [=](std::size_t i) {
        return std::max(ours[i], theirs[i]) - std::min(ours[i], theirs[i]) <= tolerance ? 0L : 1L;
    };
    const long wrong =
        accel::transform_reduce(gpu(), ours.size(), 0L, accel::Plus{}, differs).value();
    require(wrong == 0, std::to_string(wrong) + " elements differ from the peer's");
}

} // namespace bench
