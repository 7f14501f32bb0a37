// CUDA's keywords. accel-cc reads the annotations (compiler/passes/cuda_qualifiers.cpp).
#pragma once

#include <accel/detail/markers.hpp>

#define __host__
#define __device__
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
// The standard library writes __attribute__((__noinline__)), which allows no other definition.
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))

#if ACCEL_HOST
// The host's code only names a kernel, so it need not be compiled there.
#define __global__ inline
#else
#define __global__
// Code that tests these would otherwise take its host's branch, or be left out.
#define __CUDA_ARCH__ 700
#define __HIP_DEVICE_COMPILE__ 1
#endif

#ifdef __clang__
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

#if ACCEL_DETAIL_HAS_MARKERS
// No storage class can follow `extern` but thread_local, and a GPU lacks that. So a __shared__
// variable is automatic until accel-cc moves it. One that is extern has no annotation, but is weak.
#pragma clang diagnostic ignored "-Wreturn-stack-address"
#define __shared__                                                                                 \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")  \
        __attribute__((annotate("accel_shared"), weak_import)) _Pragma("clang diagnostic pop")
#define __constant__ __attribute__((annotate("accel_constant")))
#define __launch_bounds__(...) __attribute__((annotate("accel_bounds", __VA_ARGS__)))
#else
// One worker runs a whole block.
#define __shared__ thread_local
#define __constant__
#define __launch_bounds__(...)
#if !ACCEL_HOST
/// This tells cmake/kernels/join_extern_shared.sh to define those that are extern.
extern "C" [[gnu::used]] const char accel_has_cuda_qualifiers = 0;
#endif
#endif

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
