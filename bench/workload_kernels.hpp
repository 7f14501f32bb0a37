// Declares the kernels of workloads/, all in one file because each kernel file adds to the build.
#pragma once

// The kernels mix int, size_t and float as most users' code does.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include "workloads/barriers.hpp"
#include "workloads/cg.hpp"
#include "workloads/inputs.hpp"
#include "workloads/textbook.hpp"
#pragma GCC diagnostic pop

namespace bench {

ACCEL_KERNEL_BOUNDED(256, textbook::sgemm);
ACCEL_KERNEL(textbook::transpose);
ACCEL_KERNEL(textbook::nbody<textbook::Precise>);
ACCEL_KERNEL(textbook::stencil);
ACCEL_KERNEL(textbook::convolve);
ACCEL_KERNEL(textbook::convolve_by_value);
ACCEL_KERNEL(textbook::horner);
ACCEL_KERNEL(textbook::horner_by_value);
ACCEL_KERNEL(textbook::spmv);
ACCEL_KERNEL(textbook::histogram);
ACCEL_KERNEL(textbook::black_scholes<textbook::Precise>);
ACCEL_KERNEL(textbook::monte_carlo<textbook::Precise>);
ACCEL_KERNEL(textbook::softmax<textbook::Precise>);
ACCEL_KERNEL(textbook::boltzmann);
ACCEL_KERNEL(textbook::advance<problem::Plain4>);

ACCEL_KERNEL(textbook::randomise<float>);
ACCEL_KERNEL(textbook::randomise<double>);
ACCEL_KERNEL(textbook::randomise<std::uint8_t>);
ACCEL_KERNEL(textbook::band);

ACCEL_KERNEL(cg::row_lengths);
ACCEL_KERNEL(cg::assemble);
ACCEL_KERNEL(cg::spmv);

ACCEL_KERNEL(barriers::matmul);
ACCEL_KERNEL(barriers::reduce);

} // namespace bench
