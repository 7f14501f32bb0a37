// Plain CUDA, built by nvcc. It knows nothing of accel.
__global__ void axpy(float alpha, const float* x, const float* y, float* out, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = alpha * x[i] + y[i];
    }
}
