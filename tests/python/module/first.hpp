#pragma once

#include <accel/kernel.hpp>

template <class T>
void twice(accel::Span<T> x) {
    x[accel::index()] *= 2;
}
ACCEL_KERNEL(twice<float>);
ACCEL_KERNEL(twice<int>);
