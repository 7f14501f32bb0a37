// The workloads that are also built with FAST_MATH.
#pragma once

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include "workloads/textbook.hpp"
#pragma GCC diagnostic pop

namespace bench {

/// The functions are the same. The type only makes other kernels of the templates.
struct FastMath : textbook::Precise {};

ACCEL_KERNEL(textbook::nbody<FastMath>);
ACCEL_KERNEL(textbook::black_scholes<FastMath>);
ACCEL_KERNEL(textbook::monte_carlo<FastMath>);
ACCEL_KERNEL(textbook::softmax<FastMath>);

} // namespace bench
