// Built into two libraries, each with its own FACTOR and its own name for COMPUTE.
#include <accel/kernel.hpp>

#include <vector>

// Both libraries have a kernel of this name, on this line of this file.
static void scale(accel::Span<int> out) {
    const std::vector<int> factors(2, FACTOR);
    out[accel::index()] = factors[1] * static_cast<int>(accel::index());
}
ACCEL_KERNEL(scale);

#if ACCEL_HOST
#include <accel/accel.hpp>

[[gnu::visibility("default")]] std::vector<int> COMPUTE() {
    const auto device = accel::Device::open().value();
    auto out = device.allocate<int>(3).value();
    accel::run<scale>(device, accel::Threads{3}, out).value();
    return out.download().value();
}
#endif
