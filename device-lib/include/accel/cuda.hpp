// CUDA's and HIP's device code, for every backend:
//
//     #include <accel/cuda.hpp>
//     __global__ void scale(float* x, float a) { x[blockIdx.x * blockDim.x + threadIdx.x] *= a; }
//     ACCEL_KERNEL(scale);
//
// docs/from-cuda.md lists what it has. Its names are CUDA's own, so a source file includes either
// this or the vendors' runtime headers.
#pragma once

#if defined(__VECTOR_TYPES_H__) || defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H)
#error                                                                                             \
    "<accel/cuda.hpp> replaces CUDA's and HIP's runtime headers: use those in another source file"
#endif

// CUDA code takes these for granted.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Since C++20 <math.h> makes std::lerp global, where much CUDA code defines its own.
#include <cmath>
#define lerp fma
#include <math.h>
#undef lerp

#include <accel/detail/cuda/atomics.hpp>
#include <accel/detail/cuda/floats.hpp>
#include <accel/detail/cuda/groups.hpp>
#include <accel/detail/cuda/half.hpp>
#include <accel/detail/cuda/integers.hpp>
#include <accel/detail/cuda/textures.hpp>
#include <accel/detail/cuda/threads.hpp>
#include <accel/detail/cuda/vectors.hpp>
#include <accel/detail/globals.hpp>
#include <accel/kernel.hpp>

// These define macros that must not reach the headers above.
#include <accel/detail/cuda/qualifiers.hpp>
#include <accel/detail/cuda/refusals.hpp>
