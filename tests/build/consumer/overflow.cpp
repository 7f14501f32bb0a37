// Launches one thread too many, which writes past the buffer through an unchecked pointer.
#include <accel/kernel.hpp>

static void fill(int* out) {
    out[accel::index()] = 1; // the faulty line
}
ACCEL_KERNEL(fill);

#if ACCEL_HOST
#include <accel/accel.hpp>

int main() {
    const auto device = accel::Device::open("cpu").value();
    auto out = device.allocate<int>(100).value();
    accel::run<fill>(device, accel::Threads{101}, out).value();
}
#endif
