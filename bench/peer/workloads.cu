// The workloads' CUDA kernels, as nvcc builds them.
#include "runtime.cuh"
#include "workload_launches.cuh"

namespace bench::peer {
namespace {

cudaStream_t queue;

struct Cuda {
    template <auto Kernel, class... Arguments>
    static void launch(dim3 grid, dim3 block, Arguments... arguments) {
        Kernel<<<grid, block, 0, queue>>>(arguments...);
        check(cudaGetLastError());
    }

    /// The copy is on the default stream, which `queue` does not wait for.
    template <auto& Variable, class T>
    static void set(const T& value) {
        check(cudaMemcpyToSymbol(Variable, &value, sizeof value));
        check(cudaDeviceSynchronize());
    }
};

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
    Cuda::set<extremes>(found);
    Cuda::launch<find_extremes<T>>(1024, 256, got, expected, n);
    check(cudaDeviceSynchronize());
    check(cudaMemcpyFromSymbol(&found, extremes, sizeof found));
    const double ratio = double{found.difference} / found.magnitude;
    return std::isnan(ratio) ? INFINITY : ratio;
}

} // namespace

/// The build names it, since this file is compiled with and without --use_fast_math.
Workloads BENCH_ENTRY(void* stream) {
    queue = static_cast<cudaStream_t>(stream);
    Workloads all = launches_through<Cuda>();
    all.difference = difference<float>;
    all.difference_of_doubles = difference<double>;
    return all;
}

} // namespace bench::peer
