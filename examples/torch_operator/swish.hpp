// x * sigmoid(beta * x), and its derivative.
#pragma once

#include <accel/kernel.hpp>

#include <cmath>

template <class T>
T sigmoid(T x) {
    return 1 / (1 + std::exp(-x));
}

template <class T>
void forward(accel::Span<const T> x, T beta, accel::Span<T> y) {
    const auto i = accel::index();
    y[i] = x[i] * sigmoid(beta * x[i]);
}
ACCEL_KERNEL(forward<float>);
ACCEL_KERNEL(forward<double>);

template <class T>
void backward(accel::Span<const T> x, T beta, accel::Span<const T> dy, accel::Span<T> dx) {
    const auto i = accel::index();
    const T gate = sigmoid(beta * x[i]);
    dx[i] = dy[i] * gate * (1 + beta * x[i] * (1 - gate));
}
ACCEL_KERNEL(backward<float>);
ACCEL_KERNEL(backward<double>);
