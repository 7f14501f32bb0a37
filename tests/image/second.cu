// A translation unit to link beside kernels.cu.
#include "without_sdk.cuh"

__global__ void second(int* out) { *out = 2; }

#ifdef __NVCC__
__global__ void __cluster_dims__(2, 3) clustered() {}
#endif
