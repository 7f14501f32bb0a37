// Multiplies two random matrices of 16-bit floats, and checks some of the results on the host.
#include "../example.hpp"
#include "launch.hpp"

#include <cmath>
#include <random>

accel::Result<> multiply(const example::Arguments& arguments) {
    const auto m = static_cast<unsigned>(arguments.number(0, 512, 32768));
    const auto n = static_cast<unsigned>(arguments.number(1, m, 32768));
    const auto k = static_cast<unsigned>(arguments.number(2, n, 32768));
    example::require(n % 8 == 0 && k % 8 == 0, "n and k must be multiples of 8");

    std::minstd_rand random;
    const auto random_matrix = [&](std::size_t size) {
        std::vector<accel::Half> values(size);
        for (accel::Half& value : values) {
            value = std::uniform_real_distribution<float>(-1, 1)(random);
        }
        return values;
    };
    const auto a = random_matrix(std::size_t{m} * k);
    const auto b = random_matrix(std::size_t{k} * n);

    ACCEL_TRY(auto device, example::open_device());
    ACCEL_TRY(auto stream, device.create_stream());
    ACCEL_TRY(const auto left, device.upload(a));
    ACCEL_TRY(const auto right, device.upload(b));
    ACCEL_TRY(auto product, device.allocate<accel::Half>(std::size_t{m} * n));
    ACCEL_TRY(device.preload<gemm::multiply<gemm::Small>>());
    ACCEL_TRY(const auto start, stream.record());
    ACCEL_TRY(gemm::enqueue(stream, left, right, product, m, n, k));
    ACCEL_TRY(const auto stop, stream.record());
    ACCEL_TRY(stream.wait());

    ACCEL_TRY(const auto c, product.download());
    for (std::size_t i = 0; i < c.size(); i += 1 + c.size() / 20011) {
        double expected = 0;
        for (std::size_t at = 0; at < k; ++at) {
            expected += double{a[i / n * k + at]} * b[at * n + i % n];
        }
        example::require(std::abs(c[i] - expected) <= 1e-3 * (std::abs(expected) + 1),
                         "element " + std::to_string(i) + " is wrong");
    }
    ACCEL_TRY(const double seconds, stop.seconds_since(start));
    std::printf("%u x %u times %u x %u in %.3f ms, as on the host\n", m, k, k, n, seconds * 1e3);
    return accel::success();
}

int main(int argc, char** argv) { return example::run(multiply, argc, argv, {"m", "n", "k"}); }
