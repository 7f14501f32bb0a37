// Launches the workloads' CUDA kernels, in the shapes that rows/workloads.cpp gives accel's. It is
// compiled both by nvcc and through <accel/cuda.hpp>.
#pragma once

#include "workload_kernels.cuh"
#include "workloads.hpp"

namespace bench::peer {
namespace {

const float4* as_float4(const float* floats) { return reinterpret_cast<const float4*>(floats); }
float4* as_float4(float* floats) { return reinterpret_cast<float4*>(floats); }

template <class Runtime, class T>
void launch_spmv(const int* starts, const int* columns, const T* values, const T* x, T* y,
                 int rows) {
    Runtime::template launch<spmv<T>>(rows / 256, 256, starts, columns, values, x, y);
}

/// Runtime has `launch<kernel>(grid, block, arguments...)` and `set<variable>(value)`.
template <class Runtime>
Workloads launches_through() {
    Workloads all{};
    all.sgemm = [](const float* a, const float* b, float* c, int n) {
        Runtime::template launch<sgemm>(dim3(n / gemm_tile, n / gemm_tile), 256, a, b, c, n);
    };
    all.transpose = [](const float* in, float* out, int n) {
        Runtime::template launch<transpose>(dim3(n / 32, n / 32), dim3(32, 8), in, out, n);
    };
    all.nbody = [](const float* bodies, float* pull, int n) {
        Runtime::template launch<nbody>(n / nbody_tile, nbody_tile, as_float4(bodies),
                                        as_float4(pull), n);
    };
    all.stencil = [](const float* in, float* out, int n) {
        Runtime::template launch<stencil>(dim3(n / 64, n / 2, n / 2), dim3(64, 2, 2), in, out, n);
    };
    all.set_filter = [](const Filter& values) { Runtime::template set<filter>(values); };
    all.convolve = [](const float* in, float* out, int n) {
        Runtime::template launch<convolve>(dim3(n / 32, n / 8), dim3(32, 8), in, out, n);
    };
    all.set_coefficients = [](const Coefficients& values) {
        Runtime::template set<coefficients>(values);
    };
    all.horner = [](const float* x, int terms, float* y, int n) {
        Runtime::template launch<horner>(n / 256, 256, x, terms, y);
    };
    all.spmv = launch_spmv<Runtime, float>;
    all.spmv_of_doubles = launch_spmv<Runtime, double>;
    all.histogram = [](const std::uint8_t* bytes, std::size_t n, unsigned* counts, int blocks) {
        Runtime::template launch<histogram>(blocks, bins, bytes, n, counts);
    };
    all.black_scholes = [](const float* spot, const float* strike, const float* years,
                           float* prices, int n) {
        Runtime::template launch<black_scholes>(n / 256, 256, spot, strike, years, prices, n);
    };
    all.monte_carlo = [](float* payoff, int n) {
        Runtime::template launch<monte_carlo>(n / 256, 256, payoff);
    };
    all.softmax = [](const float* in, float* out, int rows, int columns) {
        Runtime::template launch<softmax>(rows, softmax_threads, in, out, columns);
    };
    all.boltzmann = [](const float* in, float* out, int n) {
        Runtime::template launch<boltzmann>(dim3(n / 128, n / 2), dim3(128, 2), in, out, n);
    };
    all.advance = [](const float* position, const float* velocity, float* next, int n) {
        Runtime::template launch<advance>(n / 256, 256, as_float4(position), as_float4(velocity),
                                          as_float4(next), n);
    };
    return all;
}

} // namespace
} // namespace bench::peer
