// What the Python tests launch.
#pragma once

#include <accel/global.hpp>
#include <accel/kernel.hpp>
#include <accel/vector.hpp>
#include <accel/view_nd.hpp>

#include <complex>
#include <vector>

using accel::index;
using accel::Span;

inline void add(Span<const float> a, Span<const float> b, Span<float> c) {
    c[index()] = a[index()] + b[index()];
}
ACCEL_KERNEL(add);

namespace math {

template <class T>
void scale(Span<T> x, T factor) {
    x[index()] = T(x[index()] * factor);
}
ACCEL_KERNEL(scale<float>);
ACCEL_KERNEL(scale<double>);
ACCEL_KERNEL(scale<accel::Half>);
ACCEL_KERNEL(scale<accel::BFloat16>);
ACCEL_KERNEL(scale<std::int8_t>);
ACCEL_KERNEL(scale<std::uint16_t>);
ACCEL_KERNEL(scale<std::int64_t>);
ACCEL_KERNEL(scale<std::uint64_t>);
ACCEL_KERNEL(scale<std::complex<float>>);

} // namespace math

template <int N>
void constant(Span<int> out) {
    out[index()] = N;
}
ACCEL_KERNEL(constant<1>);
ACCEL_KERNEL(constant<2>);

inline void flip(std::span<bool> flags, bool all) { flags[index()] = all || !flags[index()]; }
ACCEL_KERNEL(flip);

inline void number_2d(accel::Span2D<int> out) {
    const auto row = index() / out.columns();
    const auto column = index() % out.columns();
    out(row, column) = static_cast<int>(10 * row + column);
}
ACCEL_KERNEL(number_2d);

inline void copy_3d(accel::Span3D<const int> from, accel::SpanND<int, 3> to) {
    const auto k = index() % from.columns();
    const auto j = index() / from.columns() % from.rows();
    const auto i = index() / from.columns() / from.rows();
    to(i, j, k) = from(i, j, k);
}
ACCEL_KERNEL(copy_3d);

inline void shift(Span<accel::Vector<float, 4>> points, accel::Vector<float, 4> by) {
    points[index()] += by;
}
ACCEL_KERNEL(shift);

struct Record {
    std::int8_t tag;
    double weight;
};

inline void weigh(Span<Record> records, Record other) {
    records[index()].weight += other.tag * other.weight;
}
ACCEL_KERNEL(weigh);

inline void maybe_copy(const int* from, void* to) {
    static_cast<int*>(to)[index()] = from != nullptr ? from[index()] : -1;
}
ACCEL_KERNEL(maybe_copy);

inline void measure(Span<int> out) {
    const accel::Dim3 grid = accel::grid_size();
    const accel::Dim3 block = accel::block_size();
    int* to = out.data();
    for (const auto size : {grid.x, grid.y, grid.z, block.x, block.y, block.z}) {
        *to++ = static_cast<int>(size);
    }
    *to = static_cast<int>(accel::dynamic_shared<char>().size());
}
ACCEL_KERNEL(measure);

inline void say(Span<const int> numbers) { accel::println("number {} é", numbers[index()]); }
ACCEL_KERNEL(say);

inline void hello() { accel::println("hello"); }
ACCEL_KERNEL(hello);

inline void say_and_fail(Span<const int> numbers) {
    accel::println("before");
    accel::panic("{} is too much", numbers[0]);
}
ACCEL_KERNEL(say_and_fail);

inline void triangle(Span<int> out) {
    const std::vector<int> ones(index() + 1, 1);
    for (const int one : ones) {
        out[index()] += one;
    }
}
ACCEL_KERNEL(triangle);

/// It ends once the host has cleared the flag.
inline void spin(Span<int> flags) {
    accel::println("spinning");
    while (accel::atomic_load<accel::Scope::system>(flags[0]) != 0) {
    }
}
ACCEL_KERNEL(spin);

inline int unlisted;
ACCEL_GLOBAL(unlisted);
