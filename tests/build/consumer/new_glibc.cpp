// Its kernel includes the headers of the C library that declare functions of __float128.
#include <accel/kernel.hpp>

#include <cmath>
#include <cstdlib>
#include <cwchar>

static void root(accel::Span<double> values) { values[0] = std::sqrt(values[0]); }
ACCEL_KERNEL(root);

#if ACCEL_HOST
#include <accel/accel.hpp>

#include <cstdio>

int main() {
    const auto device = accel::Device::open().value();
    auto values = device.upload(std::vector{49.0}).value();
    accel::run<root>(device, accel::Threads{1}, values).value();
    std::printf("%g\n", values.download().value()[0]);
}
#endif
