// Code that accel did not build: for nvcc, and for clang without a GPU SDK.
#include "../../image/without_sdk.cuh"

static __device__ unsigned position() {
#if defined(__NVCC__)
    return blockIdx.x * blockDim.x + threadIdx.x;
#elif defined(__HIP__)
    return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
           __builtin_amdgcn_workitem_id_x();
#else
    return __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +
           __nvvm_read_ptx_sreg_tid_x();
#endif
}

__device__ int table[4] = {1, 2, 3, 4};

extern "C" __device__ int twice(int value) { return 2 * value; }

// `x` is a slice in two parameters.
extern "C" __global__ void axpy(float alpha, const float* x, unsigned long size, float* y) {
    if (position() < size) {
        y[position()] += alpha * x[position()];
    }
}

namespace demo {

template <class T>
struct Slice {
    T* data;
    unsigned long size;
};

template <class T>
__global__ void look_up(Slice<T> out) {
    if (position() < out.size) {
        out.data[position()] = static_cast<T>(table[position() % 4]);
    }
}
template __global__ void look_up<int>(Slice<int>);
template __global__ void look_up<float>(Slice<float>);

} // namespace demo
