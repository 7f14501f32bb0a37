// Kernels in the places where a program can keep them. This file is also a kernel file.
#include <accel/kernel.hpp>

#include <algorithm>
#include <iostream>

static void negate(accel::Span<int> values) { values[accel::index()] *= -1; }
ACCEL_KERNEL_BOUNDED(64, negate);

namespace {

// Recursion and calls through pointers are what make LLVM ask for every hidden argument.
void sort(accel::Span<int> values, bool descending) {
    const auto order =
        descending ? +[](int a, int b) { return a > b; } : +[](int a, int b) { return a < b; };
    std::sort(values.begin(), values.end(), order);
}
ACCEL_KERNEL(sort);

} // namespace

// Only binary_test.py looks at this one.
inline void chatter(accel::Span<const double> values, int** kept, accel::HostFunction<int()> ask) {
    accel::println("{}", values);
    *kept = new int(ask());
}
ACCEL_KERNEL(chatter);

#if ACCEL_HOST
#include "exported.hpp"

#include <accel/accel.hpp>

#include <doctest/doctest.h>

std::vector<int> times_2();
std::vector<int> times_3();

TEST_CASE("static kernels share a file with the host code that launches them") {
    const auto device = accel::Device::open().value();
    auto values = device.upload(std::vector{2, 3, 1}).value();
    accel::run<negate>(device, accel::Threads{3}, values).value();
    accel::run<sort>(device, accel::Threads{1}, values, true).value();
    CHECK(values.download().value() == std::vector{-1, -2, -3});
}

TEST_CASE("a kernel in a shared library is launched from the program") {
    const auto device = accel::Device::open().value();
    auto values = device.allocate<int>(2).value();
    accel::run<store>(device, accel::Threads{2}, values, 7).value();
    CHECK(values.download().value() == std::vector{7, 7});
}

TEST_CASE("two shared libraries each run their own kernels") {
    for (int round = 0; round < 2; ++round) {
        CHECK(times_2() == std::vector{0, 2, 4});
        CHECK(times_3() == std::vector{0, 3, 6});
    }
}
#endif
