// What the kernels of workloads/ are measured against, on accel's buffers.
#pragma once

#include "../workloads/problem.hpp"

#include <cstddef>
#include <cstdint>

namespace bench::peer {

/// Each function does the work of the kernel of its name, and throws if it fails. The sizes must
/// fill whole blocks.
struct Workloads {
    void (*sgemm)(const float* a, const float* b, float* c, int n);
    void (*transpose)(const float* in, float* out, int n);
    void (*nbody)(const float* bodies, float* pull, int n);
    void (*stencil)(const float* in, float* out, int n);
    void (*set_filter)(const problem::Filter& filter);
    void (*convolve)(const float* in, float* out, int n);
    void (*set_coefficients)(const problem::Coefficients& coefficients);
    void (*horner)(const float* x, int terms, float* y, int n);
    void (*spmv)(const int* starts, const int* columns, const float* values, const float* x,
                 float* y, int rows);
    void (*spmv_of_doubles)(const int* starts, const int* columns, const double* values,
                            const double* x, double* y, int rows);
    void (*histogram)(const std::uint8_t* bytes, std::size_t n, unsigned* counts, int blocks);
    void (*black_scholes)(const float* spot, const float* strike, const float* years, float* prices,
                          int n);
    void (*monte_carlo)(float* payoff, int n);
    void (*softmax)(const float* in, float* out, int rows, int columns);
    void (*boltzmann)(const float* in, float* out, int n);
    void (*advance)(const float* position, const float* velocity, float* next, int n);

    /// These compute relative_difference() where the data is, and wait for it.
    double (*difference)(const float* got, const float* expected, std::size_t n);
    double (*difference_of_doubles)(const double* got, const double* expected, std::size_t n);
};

/// The kernels are only enqueued, on `stream`, which is a cudaStream_t.
Workloads cuda_kernels(void* stream);
Workloads fast_cuda_kernels(void* stream);
/// The same source, built by accel, on the benchmark's own stream.
Workloads ported_kernels();
/// The loops run on the calling thread.
Workloads plain_loops();

} // namespace bench::peer
