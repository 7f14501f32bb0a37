// What a file with lambdas shares with a plain source, which the project's own compiler builds.
#pragma once

#include <accel/parallel.hpp>

#include <algorithm>

/// g++ and clang put these two captures in different orders.
[[gnu::noinline]] inline auto make_limiter(int bonus) {
    const int limit = 5;
    return [=](int i) { return std::min(i, limit) + 100 * bonus; };
}

/// A plain source can include a launch that it does not use.
inline accel::Result<> double_each(const accel::Device& device, const accel::View<int>& values) {
    return accel::for_each(device, values.size(), [=](std::size_t i) { values[i] *= 2; });
}

// plain.cpp defines these.
int limit_on_host(int bonus, int i);
int triple(int value);

/// loops_test.cpp instantiates this for int, and plain.cpp calls it.
template <class T>
T sum_of_squares(const accel::Device& device, T count);
int sum_from_plain_source(const accel::Device& device);
