#include "hardware.hpp"
#include "runtime.cuh"

#include <dlfcn.h>
#include <library_types.h>

#include <memory>

namespace bench::peer {
namespace {

__global__ void rotate(cudaTextureObject_t image, float* out, int side, float cosine, float sine) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = x - 0.5f * side, v = y - 0.5f * side;
    out[y * side + x] = tex2D<float>(image, u * cosine - v * sine + 0.5f * side,
                                     v * cosine + u * sine + 0.5f * side);
}

struct Image {
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;

    ~Image() {
        cudaDestroyTextureObject(texture);
        cudaFreeArray(array);
    }
};

void check_blas(int status) {
    if (status != 0) {
        throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
    }
}

} // namespace

std::function<void()> rotation(void* stream, const float* image, float* out, int side, float cosine,
                               float sine) {
    const auto kept = std::make_shared<Image>();
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const std::size_t row = sizeof(float) * side;
    check(cudaMallocArray(&kept->array, &format, side, side));
    check(cudaMemcpy2DToArray(kept->array, 0, 0, image, row, row, side, cudaMemcpyDeviceToDevice));
    check(cudaDeviceSynchronize());
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = kept->array;
    cudaTextureDesc sampling{{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    check(cudaCreateTextureObject(&kept->texture, &resource, &sampling, nullptr));
    return [=] {
        rotate<<<dim3(side / 32, side / 8), dim3(32, 8), 0, static_cast<cudaStream_t>(stream)>>>(
            kept->texture, out, side, cosine, sine);
        check(cudaGetLastError());
    };
}

void copy_bytes(void* stream, const void* from, void* to, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice,
                          static_cast<cudaStream_t>(stream)));
}

std::function<void()> half_product(void* stream, const void* a, const void* b, void* c, int side) {
    const std::string name = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
    void* const library = dlopen(name.c_str(), RTLD_NOW);
    if (library == nullptr) {
        return {};
    }
    using Gemm =
        int(void*, int, int, int, int, int, const float*, const void*, cudaDataType, int,
            const void*, cudaDataType, int, const float*, void*, cudaDataType, int, int, int);
    void* handle = nullptr;
    check_blas(reinterpret_cast<int (*)(void**)>(dlsym(library, "cublasCreate_v2"))(&handle));
    check_blas(reinterpret_cast<int (*)(void*, void*)>(dlsym(library, "cublasSetStream_v2"))(
        handle, stream));
    return [=, gemm = reinterpret_cast<Gemm*>(dlsym(library, "cublasGemmEx"))] {
        constexpr int sums_in_floats = 68, any_algorithm = -1;
        const float one = 1, zero = 0;
        // It sees each matrix transposed, so the factors change places.
        check_blas(gemm(handle, 0, 0, side, side, side, &one, b, CUDA_R_16F, side, a, CUDA_R_16F,
                        side, &zero, c, CUDA_R_16F, side, sums_in_floats, any_algorithm));
    };
}

} // namespace bench::peer
