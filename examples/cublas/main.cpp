// Computes y = relu(A x): cuBLAS and then an accel kernel, on one buffer and one stream.
#include "../example.hpp"
#include "relu.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <numeric>
#include <random>

void check(cublasStatus_t status) {
    example::require(status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status));
}

/// Small whole numbers, whose sums are exact in any order.
std::vector<float> random_numbers(std::size_t count, unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(random() % 9) - 4; });
    return values;
}

accel::Result<> multiply(const example::Arguments&) {
    ACCEL_TRY(auto device, example::open_device());
    example::require(device.info().backend == accel::Backend::cuda,
                     "this example needs an NVIDIA GPU");

    constexpr int n = 512;
    const auto matrix = random_numbers(n * n, 1);
    const auto vector = random_numbers(n, 2);
    ACCEL_TRY(const auto a, device.upload(matrix));
    ACCEL_TRY(const auto x, device.upload(vector));
    ACCEL_TRY(auto y, device.allocate<float>(n));
    ACCEL_TRY(auto stream, device.create_stream());

    // cuBLAS works on the thread's current device, which accel never sets.
    const cudaError_t status = cudaSetDevice(std::stoi(device.info().id.substr(sizeof "cuda")));
    example::require(status == cudaSuccess, cudaGetErrorString(status));
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas));
    const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
    check(cublasSetStream(blas, static_cast<cudaStream_t>(stream.native_handle())));

    const float one = 1;
    const float zero = 0;
    check(cublasSgemv(blas, CUBLAS_OP_T, n, n, &one, a.data(), n, x.data(), 1, &zero, y.data(), 1));
    ACCEL_TRY(accel::launch<relu>(stream, accel::Threads{n}, y));
    ACCEL_TRY(stream.wait());

    ACCEL_TRY(const auto result, y.download());
    for (std::size_t row = 0; row < n; ++row) {
        const float dot = std::inner_product(vector.begin(), vector.end(), &matrix[row * n], 0.0f);
        example::require(result[row] == std::max(dot, 0.0f),
                         "row " + std::to_string(row) + " is wrong");
    }
    std::printf("all %d rows are right\n", n);
    return accel::success();
}

int main(int argc, char** argv) { return example::run(multiply, argc, argv); }
