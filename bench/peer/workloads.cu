// Launches the workloads' CUDA kernels, in the shapes that rows/workloads.cpp gives accel's.
#include "runtime.cuh"
#include "workload_kernels.cuh"
#include "workloads.hpp"

namespace bench::peer {
namespace {

cudaStream_t queue;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
    kernel<<<grid, block, 0, queue>>>(arguments...);
    check(cudaGetLastError());
}

/// The copy is on the default stream, which `queue` does not wait for.
template <class T>
void set_variable(T& variable, const T& value) {
    check(cudaMemcpyToSymbol(variable, &value, sizeof value));
    check(cudaDeviceSynchronize());
}

const float4* as_float4(const float* floats) { return reinterpret_cast<const float4*>(floats); }
float4* as_float4(float* floats) { return reinterpret_cast<float4*>(floats); }

struct Extremes {
    float difference;
    float magnitude;
};

__device__ Extremes extremes;

/// Floats that are not negative have the order of their bits, in which a NaN is the largest.
__device__ unsigned magnitude_bits(float value) { return __float_as_uint(value) & 0x7FFFFFFFU; }

template <class T>
__global__ void find_extremes(const T* got, const T* expected, std::size_t n) {
    unsigned apart = 0;
    unsigned largest = 0;
    for (std::size_t i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        apart = max(apart, magnitude_bits(static_cast<float>(got[i] - expected[i])));
        largest = max(largest, magnitude_bits(static_cast<float>(expected[i])));
    }
    atomicMax(reinterpret_cast<unsigned*>(&extremes.difference), apart);
    atomicMax(reinterpret_cast<unsigned*>(&extremes.magnitude), largest);
}

template <class T>
double difference(const T* got, const T* expected, std::size_t n) {
    Extremes found{};
    set_variable(extremes, found);
    launch(find_extremes<T>, 1024, 256, got, expected, n);
    check(cudaDeviceSynchronize());
    check(cudaMemcpyFromSymbol(&found, extremes, sizeof found));
    const double ratio = double{found.difference} / found.magnitude;
    return std::isnan(ratio) ? INFINITY : ratio;
}

template <class T>
void launch_spmv(const int* starts, const int* columns, const T* values, const T* x, T* y,
                 int rows) {
    launch(spmv<T>, rows / 256, 256, starts, columns, values, x, y);
}

} // namespace

Workloads cuda_kernels(void* stream) {
    queue = static_cast<cudaStream_t>(stream);
    Workloads all{};
    all.sgemm = [](const float* a, const float* b, float* c, int n) {
        launch(sgemm, dim3(n / gemm_tile, n / gemm_tile), 256, a, b, c, n);
    };
    all.transpose = [](const float* in, float* out, int n) {
        launch(transpose, dim3(n / 32, n / 32), dim3(32, 8), in, out, n);
    };
    all.nbody = [](const float* bodies, float* pull, int n) {
        launch(nbody, n / nbody_tile, nbody_tile, as_float4(bodies), as_float4(pull), n);
    };
    all.stencil = [](const float* in, float* out, int n) {
        launch(stencil, dim3(n / 64, n / 2, n / 2), dim3(64, 2, 2), in, out, n);
    };
    all.set_filter = [](const Filter& values) { set_variable(filter, values); };
    all.convolve = [](const float* in, float* out, int n) {
        launch(convolve, dim3(n / 32, n / 8), dim3(32, 8), in, out, n);
    };
    all.set_coefficients = [](const Coefficients& values) { set_variable(coefficients, values); };
    all.horner = [](const float* x, int terms, float* y, int n) {
        launch(horner, n / 256, 256, x, terms, y);
    };
    all.spmv = launch_spmv<float>;
    all.spmv_of_doubles = launch_spmv<double>;
    all.histogram = [](const std::uint8_t* bytes, std::size_t n, unsigned* counts, int blocks) {
        launch(histogram, blocks, bins, bytes, n, counts);
    };
    all.black_scholes = [](const float* spot, const float* strike, const float* years,
                           float* prices, int n) {
        launch(black_scholes, n / 256, 256, spot, strike, years, prices, n);
    };
    all.monte_carlo = [](float* payoff, int n) { launch(monte_carlo, n / 256, 256, payoff); };
    all.softmax = [](const float* in, float* out, int rows, int columns) {
        launch(softmax, rows, softmax_threads, in, out, columns);
    };
    all.boltzmann = [](const float* in, float* out, int n) {
        launch(boltzmann, dim3(n / 128, n / 2), dim3(128, 2), in, out, n);
    };
    all.advance = [](const float* position, const float* velocity, float* next, int n) {
        launch(advance, n / 256, 256, as_float4(position), as_float4(velocity), as_float4(next), n);
    };
    all.difference = difference<float>;
    all.difference_of_doubles = difference<double>;
    return all;
}

} // namespace bench::peer
