// Adds n random floats, checks every sum, and reports the bandwidth.
#include "add.hpp"

#include <accel/accel.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>

std::vector<float> random_floats(std::size_t n, std::uint64_t state) {
    std::vector<float> values(n);
    for (float& value : values) {
        state = state * 6364136223846793005 + 1442695040888963407;
        value = static_cast<float>(state >> 40) * 0x1p-24f;
    }
    return values;
}

/// True if every sum is right.
accel::Result<bool> add_and_check(std::size_t n) {
    ACCEL_TRY(auto device, accel::Device::open());
    std::printf("device: %s (%s)\n", device.name().c_str(), device.architecture().c_str());

    ACCEL_TRY(auto c, device.allocate<float>(n));
    const auto x = random_floats(n, 1);
    const auto y = random_floats(n, 2);
    ACCEL_TRY(auto a, device.upload(x));
    ACCEL_TRY(auto b, device.upload(y));
    ACCEL_TRY(accel::run<add>(device, accel::Threads{n}, a, b, c));

    // That first launch loaded the code, so these measure the kernel alone.
    const int repeats = n < 1'000'000 ? 2 : 20;
    ACCEL_TRY(auto stream, device.create_stream());
    ACCEL_TRY(auto start, stream.record());
    for (int i = 0; i < repeats; ++i) {
        ACCEL_TRY(accel::launch<add>(stream, accel::Threads{n}, a, b, c));
    }
    ACCEL_TRY(auto stop, stream.record());
    ACCEL_TRY(stream.wait());
    ACCEL_TRY(const double seconds, stop.seconds_since(start));

    ACCEL_TRY(const auto sums, c.download());
    for (std::size_t i = 0; i < n; ++i) {
        if (sums[i] != x[i] + y[i]) {
            std::fprintf(stderr, "error: sum %zu is %.9g, not %.9g\n", i, sums[i], x[i] + y[i]);
            return false;
        }
    }
    const double gigabytes = 3e-9 * sizeof(float) * static_cast<double>(n) * repeats;
    std::printf("all %zu sums are right: %.1f GB/s\n", n, seconds > 0 ? gigabytes / seconds : 0);
    return true;
}

int main(int argc, char** argv) try {
    const char* n = argc > 1 ? argv[1] : "16777216";
    const std::size_t digits = std::strspn(n, "0123456789");
    if (argc > 2 || digits == 0 || digits > 18 || n[digits] != '\0') {
        std::fputs("usage: add [n], where n is a whole number of at most 18 digits\n", stderr);
        return 1;
    }
    return add_and_check(std::strtoull(n, nullptr, 10)).value() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
