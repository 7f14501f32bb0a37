// Runs `out = alpha * x + y` from code that nvcc built: the embedded fatbin of axpy.cu, or the PTX,
// cubin or fatbin that the argument names.
#include "../example.hpp"

#include <numeric>

ACCEL_PREBUILT(axpy_fatbin);

using Axpy = void(float alpha, const float* x, const float* y, float* out, std::size_t n);

accel::Result<> load_and_run(const example::Arguments& arguments) {
    ACCEL_TRY(auto device, example::open_device());
    example::require(device.info().backend == accel::Backend::cuda,
                     "this example needs an NVIDIA GPU");

    const std::string path = arguments.text(0, "");
    ACCEL_TRY(const auto module, path.empty() ? accel::Module::load(device, axpy_fatbin)
                                              : accel::Module::load_file(device, path));
    ACCEL_TRY(const auto axpy, module.kernel<Axpy>("axpy"));
    std::printf("loaded: %s\n", module.image().c_str());

    const std::size_t n = 100'000;
    const float alpha = 2.5f;
    std::vector<float> x(n);
    std::iota(x.begin(), x.end(), 0.0f);
    const std::vector<float> y(x.rbegin(), x.rend());
    ACCEL_TRY(const auto device_x, device.upload(x));
    ACCEL_TRY(const auto device_y, device.upload(y));
    ACCEL_TRY(auto device_out, device.allocate<float>(n));
    ACCEL_TRY(axpy.run(accel::Threads{n}, alpha, device_x, device_y, device_out, n));

    // These values need no rounding, so a fused multiply-add gives the same bits.
    ACCEL_TRY(const auto out, device_out.download());
    for (std::size_t i = 0; i < n; ++i) {
        example::require(out[i] == alpha * x[i] + y[i],
                         "element " + std::to_string(i) + " is wrong");
    }
    std::printf("all %zu elements are right\n", n);
    return accel::success();
}

int main(int argc, char** argv) { return example::run(load_and_run, argc, argv, {"image"}); }
