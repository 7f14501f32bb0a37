// Launches, allocations and copies.
#include "runtime.cuh"

#include <cuda.h>
#include <dlfcn.h>

namespace bench::peer {
namespace {

__global__ void add_kernel(const float* a, const float* b, float* c, std::size_t count) {
    if (const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count) {
        c[i] = a[i] + b[i];
    }
}

__global__ void step_kernel(const float* a, const float* b, float* c, std::size_t count) {
    if (const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count) {
        c[i] += a[i] * b[i];
    }
}

__global__ void smooth_kernel(const float* __restrict__ in, float* __restrict__ out, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
    const int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    const int z = blockIdx.z * blockDim.z + threadIdx.z + 1;
    if (x < n - 1 && y < n - 1 && z < n - 1) {
        const int i = (z * n + y) * n + x;
        out[i] = 0.4F * in[i] + 0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] +
                                        in[i - n * n] + in[i + n * n]);
    }
}

/// Linking to the driver would keep the benchmark from starting on a machine without one.
template <class Function>
Function* from_driver(const char* name) {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    void* address = library != nullptr ? dlsym(library, name) : nullptr;
    if (address == nullptr) {
        throw std::runtime_error(std::string("the CUDA driver lacks ") + name);
    }
    return reinterpret_cast<Function*>(address);
}

} // namespace

void launch_steps(Arrays x, int launches) {
    const cudaStream_t queue = stream();
    for (int i = 0; i < launches; ++i) {
        step_kernel<<<1, 32, 0, queue>>>(x.a, x.b, x.c, x.count);
    }
    wait();
}

void smooth(const float* in, float* out, int side) {
    const auto blocks = [&](int threads) {
        return static_cast<unsigned>((side - 3) / threads + 1);
    };
    smooth_kernel<<<dim3(blocks(64), blocks(2), blocks(2)), dim3(64, 2, 2), 0, stream()>>>(in, out,
                                                                                           side);
    wait();
}

void run_steps(Arrays x, int runs) {
    const cudaStream_t queue = stream();
    static const auto launch = from_driver<decltype(cuLaunchKernel)>("cuLaunchKernel");
    static const auto synchronize =
        from_driver<decltype(cuStreamSynchronize)>("cuStreamSynchronize");
    static const CUfunction function = [] {
        cudaFunction_t found;
        check(cudaGetFuncBySymbol(&found, reinterpret_cast<const void*>(step_kernel)));
        return found;
    }();
    void* arguments[] = {&x.a, &x.b, &x.c, &x.count};
    for (int i = 0; i < runs; ++i) {
        if (launch(function, 1, 1, 1, 32, 1, 1, 0, queue, arguments, nullptr) != CUDA_SUCCESS ||
            synchronize(queue) != CUDA_SUCCESS) {
            throw std::runtime_error("the CUDA peer's launch through the driver failed");
        }
    }
}

bool first_kernel() {
    float value = 1;
    float* data = nullptr;
    check(cudaMalloc(&data, sizeof value));
    check(cudaMemcpy(data, &value, sizeof value, cudaMemcpyHostToDevice));
    add_kernel<<<1, 1>>>(data, data, data, 1);
    check(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost));
    return value == 2;
}

void allocate_and_free(std::size_t bytes, int times) {
    // By default the pool returns its memory to the system at each wait.
    static const cudaError_t retained = [] {
        cudaMemPool_t pool;
        check(cudaDeviceGetDefaultMemPool(&pool, 0));
        std::uint64_t everything = UINT64_MAX;
        return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything);
    }();
    check(retained);
    const cudaStream_t queue = stream();
    for (int i = 0; i < times; ++i) {
        void* memory = nullptr;
        check(cudaMallocAsync(&memory, bytes, queue));
        check(cudaFreeAsync(memory, queue));
    }
    wait();
}

void upload(float* to, const float* from, std::size_t count) {
    check(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyHostToDevice));
    // From pageable memory, cudaMemcpy returns once it has staged the last part.
    check(cudaStreamSynchronize(nullptr));
}

void download(float* to, const float* from, std::size_t count) {
    check(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDeviceToHost));
}

void copy(Arrays x) {
    check(cudaMemcpyAsync(x.c, x.a, x.count * sizeof(float), cudaMemcpyDeviceToDevice, stream()));
    wait();
}

void add(Arrays x) {
    const auto blocks = static_cast<unsigned>((x.count + 255) / 256);
    add_kernel<<<blocks, 256, 0, stream()>>>(x.a, x.b, x.c, x.count);
    wait();
}

bool is_pinned(const void* address) {
    cudaPointerAttributes attributes{};
    const bool known = cudaPointerGetAttributes(&attributes, address) == cudaSuccess;
    // An address that the driver rejects must not fail the next wait.
    cudaGetLastError();
    return known && attributes.type == cudaMemoryTypeHost;
}

} // namespace bench::peer
