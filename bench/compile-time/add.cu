// examples/add, as a CUDA program.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

__global__ void add(const float* a, const float* b, float* c, std::size_t n) {
    if (const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n) {
        c[i] = a[i] + b[i];
    }
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

std::vector<float> random_floats(std::size_t n, std::uint64_t state) {
    std::vector<float> values(n);
    for (float& value : values) {
        state = state * 6364136223846793005 + 1442695040888963407;
        value = static_cast<float>(state >> 40) * 0x1p-24f;
    }
    return values;
}

float* upload(const std::vector<float>& values) {
    float* data = nullptr;
    check(cudaMalloc(&data, values.size() * sizeof(float)));
    check(cudaMemcpy(data, values.data(), values.size() * sizeof(float), cudaMemcpyDefault));
    return data;
}

bool add_and_check(std::size_t n) {
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    std::printf("device: %s (sm_%d%d)\n", device.name, device.major, device.minor);

    std::vector<float> sums(n);
    const auto x = random_floats(n, 1);
    const auto y = random_floats(n, 2);
    const float* a = upload(x);
    const float* b = upload(y);
    float* c = upload(sums);
    const auto blocks = static_cast<unsigned>(n / 256 + 1);
    add<<<blocks, 256>>>(a, b, c, n);

    const int repeats = n < 1'000'000 ? 2 : 20;
    cudaEvent_t start;
    cudaEvent_t stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaEventRecord(start));
    for (int i = 0; i < repeats; ++i) {
        add<<<blocks, 256>>>(a, b, c, n);
    }
    check(cudaEventRecord(stop));
    check(cudaDeviceSynchronize());
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));

    check(cudaMemcpy(sums.data(), c, n * sizeof(float), cudaMemcpyDefault));
    for (std::size_t i = 0; i < n; ++i) {
        if (sums[i] != x[i] + y[i]) {
            std::fprintf(stderr, "error: sum %zu is %.9g, not %.9g\n", i, sums[i], x[i] + y[i]);
            return false;
        }
    }
    const double megabytes = 3e-6 * sizeof(float) * static_cast<double>(n) * repeats;
    std::printf("all %zu sums are right: %.1f GB/s\n", n, megabytes / milliseconds);
    return true;
}

int main(int argc, char** argv) try {
    const char* n = argc > 1 ? argv[1] : "16777216";
    const std::size_t digits = std::strspn(n, "0123456789");
    if (argc > 2 || digits == 0 || digits > 18 || n[digits] != '\0') {
        std::fputs("usage: add [n], where n is a whole number of at most 18 digits\n", stderr);
        return 1;
    }
    return add_and_check(std::strtoull(n, nullptr, 10)) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
