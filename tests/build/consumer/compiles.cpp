#include <accel/accel.hpp>
#include <accel/jit.hpp>

int main() {
    using accel::Span;
    const auto device = accel::Device::open().value();
    const auto module = accel::jit::compile_file(device, "ops.hpp").value();
    const auto add = module.kernel<void(Span<const float>, Span<const float>, Span<float>)>("add");
    auto x = device.upload(std::vector{1.0F, 2.0F}).value();
    add.value().run(accel::Threads{2}, x, x, x).value();
    accel::println("{}", x.download().value());
}
