// What CUDA has and accel/cuda.hpp lacks, where there is something to say beyond "not declared".
#pragma once

#define ACCEL_DETAIL_PRAGMA(text) _Pragma(#text)
#define ACCEL_DETAIL_REFUSE(text) ACCEL_DETAIL_PRAGMA(GCC error text)

#define __managed__                                                                                \
    ACCEL_DETAIL_REFUSE("accel lacks __managed__: use ACCEL_GLOBAL, or pass a managed buffer")
#define __cluster_dims__(...) ACCEL_DETAIL_REFUSE("accel lacks __cluster_dims__ and clusters")
#define nvcuda ACCEL_DETAIL_REFUSE("accel lacks nvcuda::wmma: use <accel/matrix.hpp>") nvcuda

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ACCEL_DETAIL_LACKS(name, advice)                                                           \
    template <class = void, class... Arguments>                                                    \
    __attribute__((unavailable("accel lacks " #name ": " advice))) int name(Arguments&&...);

ACCEL_DETAIL_LACKS(clock64, "time a launch with events")
ACCEL_DETAIL_LACKS(__ldcg, "use a plain load, or accel::atomic_load for another block's write")
ACCEL_DETAIL_LACKS(__ldcv, "use accel::atomic_load")
ACCEL_DETAIL_LACKS(tex1Dfetch, "pass the buffer, and index it")
ACCEL_DETAIL_LACKS(tex1DLayered, "use a texture with one more axis")
ACCEL_DETAIL_LACKS(tex2DLayered, "use a texture with one more axis")
ACCEL_DETAIL_LACKS(tex2DLod, "textures have one level")
ACCEL_DETAIL_LACKS(tex2DGrad, "textures have one level")
ACCEL_DETAIL_LACKS(tex2Dgather, "sample each of the four texels")
ACCEL_DETAIL_LACKS(texCubemap, "use six textures")
ACCEL_DETAIL_LACKS(curand_init, "use accel::Philox")
ACCEL_DETAIL_LACKS(cudaMalloc, "port host code to accel::Device, and allocate a Buffer")
ACCEL_DETAIL_LACKS(cudaMemcpy, "port host code to accel::copy")
ACCEL_DETAIL_LACKS(cudaMemcpyToSymbol, "port host code to accel::global and accel::copy")
ACCEL_DETAIL_LACKS(cudaDeviceSynchronize, "kernels cannot launch, and the host has Device::wait")
ACCEL_DETAIL_LACKS(hipMalloc, "port host code to accel::Device, and allocate a Buffer")
ACCEL_DETAIL_LACKS(hipMemcpy, "port host code to accel::copy")
ACCEL_DETAIL_LACKS(hipLaunchKernelGGL, "port host code to accel::launch")
