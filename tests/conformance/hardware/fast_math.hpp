// This file is built with FAST_MATH.
#pragma once

#include <accel/kernel.hpp>

#include <cmath>

namespace hardware {

struct Approximations {
    float x, y;
    float exp, log, sin, cos, quotient, root, inverse_root;
    double precise;
};

inline void use_fast_math(accel::Span<Approximations> all) {
    Approximations& at = all[accel::index()];
    at.exp = std::exp(at.x);
    at.log = std::log(at.y);
    at.sin = std::sin(at.x);
    at.cos = std::cos(at.x);
    at.quotient = at.x / at.y;
    at.root = std::sqrt(at.y);
    at.inverse_root = 1 / std::sqrt(at.y);
    at.precise = double{at.x} / at.y;
}
ACCEL_KERNEL(use_fast_math);

} // namespace hardware
