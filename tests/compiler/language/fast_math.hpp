// Built with -ffast-math, under which clang turns these calls into LLVM's intrinsics.
#pragma once

#include <accel/kernel.hpp>

#include <array>
#include <cmath>

namespace language {

template <class T>
std::array<T, 16> fast_results(T x) {
    int exponent = 0;
    T whole = 0;
    const T fraction = std::frexp(x, &exponent);
    return {std::exp(x),
            std::pow(x, x),
            std::pow(x, T{7}),
            std::log(x),
            std::log10(x),
            std::exp2(x),
            std::sin(x),
            std::cos(x),
            std::tan(x),
            std::atan2(x, T{3}),
            std::tanh(x),
            std::fmod(x * 100, T{7}),
            std::ldexp(fraction, exponent + 1),
            std::modf(x, &whole) + 2 * whole,
            static_cast<T>(std::lround(x)),
            1 / std::sqrt(x)};
}

template <class T>
void compute_fast(T x, accel::Span<std::array<T, 16>> out) {
    out[0] = fast_results(x);
}
ACCEL_KERNEL(compute_fast<float>);
ACCEL_KERNEL(compute_fast<double>);

} // namespace language
