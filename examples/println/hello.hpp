#pragma once

#include <accel/kernel.hpp>

#include <vector>

inline void hello(accel::Span<int> out) {
    accel::println("Hello world from the GPU! (thread {}-{})", accel::block_index().x,
                   accel::thread_index().x);

    std::vector<int> numbers;
    for (int number = 100; number < 200; ++number) {
        numbers.push_back(number); // NOLINT(performance-inefficient-vector-operation): let it grow
    }
    out[accel::index()] = numbers[accel::index()];
}
ACCEL_KERNEL(hello);
