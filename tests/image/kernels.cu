// The source of most fixtures, for nvcc and for clang without a GPU SDK.
#include "without_sdk.cuh"

struct Pair {
    char tag;
    double value;
};

__device__ int table[4] = {1, 2, 3, 4};
__constant__ float gain;

namespace demo {

// Reserves more memory than the file is long.
__device__ char scratch[1 << 20];

template <class T>
__global__ void scale(T factor, T* data, Pair pair, short index) {
    data[index] = factor * gain + pair.value + table[pair.tag] + scratch[index]++;
}
template __global__ void scale<float>(float, float*, Pair, short);
template __global__ void scale<double>(double, double*, Pair, short);

} // namespace demo

// Over 4 KiB of parameters, which a cubin describes with another attribute.
struct Large {
    char bytes[5000];
};

__global__ void large(Large large, int* out) {
    __shared__ volatile int staging[10000];
    staging[out[0]] = large.bytes[out[1]];
#ifdef __HIP__
    // Makes the compiler declare hidden arguments.
    out[3] = *static_cast<const int*>((const void*)__builtin_amdgcn_implicitarg_ptr());
#endif
    out[2] = staging[out[2]];
}

extern "C" __global__ void idle() {}
