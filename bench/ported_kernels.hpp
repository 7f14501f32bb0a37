// The workloads' CUDA kernels, as they stand, through <accel/cuda.hpp>.
#pragma once

#include <accel/cuda.hpp>

#include "peer/workload_kernels.cuh"

namespace bench::peer {

ACCEL_KERNEL(sgemm);
ACCEL_KERNEL(transpose);
ACCEL_KERNEL(nbody);
ACCEL_KERNEL(stencil);
ACCEL_KERNEL(convolve);
ACCEL_GLOBAL(filter);
ACCEL_KERNEL(horner);
ACCEL_GLOBAL(coefficients);
ACCEL_KERNEL(spmv<float>);
ACCEL_KERNEL(spmv<double>);
ACCEL_KERNEL(histogram);
ACCEL_KERNEL(black_scholes);
ACCEL_KERNEL(monte_carlo);
ACCEL_KERNEL(softmax);
ACCEL_KERNEL(boltzmann);
ACCEL_KERNEL(advance);

} // namespace bench::peer
