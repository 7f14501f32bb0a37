// Its kernel needs the target's definitions, and a header on the target's include path.
#include <accel/kernel.hpp>

// A linter has neither.
#if __has_include(<offset.hpp>)
#include <offset.hpp>
#else
#define FACTOR 0
#define GREETING ""
constexpr int offset = 0;
#endif

static void compute(accel::Span<int> out) { out[0] = FACTOR * offset + int{sizeof(GREETING)}; }
ACCEL_KERNEL(compute);

#if ACCEL_HOST
#include <accel/accel.hpp>

#include <cstdio>

int main() {
    const auto device = accel::Device::open().value();
    auto out = device.allocate<int>(1).value();
    accel::run<compute>(device, accel::Threads{1}, out).value();
    std::printf("%d\n", out.download().value()[0]);
}
#endif
