// Texture units, 16-bit floats and matrix cores.
#include "../peer/hardware.hpp"
#include "../../examples/gemm/launch.hpp"
#include "../hardware_kernels.hpp"
#include "gpu.hpp"
#include "testbed.hpp"

#include <random>

namespace bench {
namespace {
namespace hardware {

using accel::BFloat16, accel::Block, accel::Grid, accel::Half, accel::Shape;

Comparison rotation(Testbed& bed) {
    constexpr int side = 16384;
    const auto pixels = bed.random(side * side, 0, 1);
    auto out = bed.zeros(side * side);
    const auto image =
        accel::Texture<float, 2>::create(gpu(), {side, side}, {accel::Filter::linear}).value();
    accel::copy(pixels, image).value();
    const float cosine = std::cos(0.5F);
    const float sine = std::sin(0.5F);
    const Shape shape{Grid{side / 32, side / 8}, Block{32, 8}};
    const auto theirs =
        peer::rotation(stream().native_handle(), pixels.data(), out.data(), side, cosine, sine);
    // The two may round a coordinate differently, and so a weight by 1/256 along each axis.
    return bed.check_and_time(out, 0.008,
                              bed.launcher<rotate_image>(shape, image, out, cosine, sine),
                              [&](const peer::Workloads&) { theirs(); });
}

template <class T>
std::vector<T> random_narrow(std::size_t count, float most, unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        value = std::uniform_real_distribution(-most, most)(random);
    }
    return values;
}

enum class Operation { rms_norm, softmax };

template <Operation Which>
Comparison on_rows(Testbed& bed) {
    constexpr std::size_t rows = 16384;
    constexpr std::size_t columns = 4096;
    const auto values = random_narrow<BFloat16>(rows * columns, 4, 1);
    const auto factors = random_narrow<BFloat16>(columns, 2, 2);
    const auto in = gpu().upload(values).value();
    const auto weights = gpu().upload(factors).value();
    auto out = bed.zeros<BFloat16>(values.size());
    const Shape shape{Grid{rows}, Block{row_threads}};
    const auto ours = Which == Operation::rms_norm
                          ? bed.launcher<rms_norm>(shape, in, weights, out)
                          : bed.launcher<narrow_softmax>(shape, in, out, std::size_t{columns});
    bed.run_and_wait(ours);
    const auto got = out.download().value();
    for (std::size_t first = 0; first < got.size(); first += 127 * columns) {
        double total = 0;
        for (const double x : std::span(values).subspan(first, columns)) {
            total += Which == Operation::rms_norm ? x * x : std::exp(x);
        }
        for (std::size_t i = 0; i < columns; ++i) {
            const double x = values[first + i];
            const double expected = Which == Operation::rms_norm
                                        ? x * factors[i] / std::sqrt(total / columns)
                                        : std::exp(x) / total;
            require(std::abs(got[first + i] - expected) <= 0.004 * std::abs(expected),
                    "accel's result is wrong");
        }
    }
    return bed.time(ours, [&] {
        peer::copy_bytes(stream().native_handle(), in.data(), out.data(),
                         in.size() * sizeof(BFloat16));
    });
}

Comparison product(Testbed& bed) {
    constexpr int side = 4096;
    const auto a = gpu().upload(random_narrow<Half>(side * side, 1, 1)).value();
    const auto b = gpu().upload(random_narrow<Half>(side * side, 1, 2)).value();
    auto c = bed.zeros<Half>(side * side);
    const auto ours = [&] { gemm::enqueue(stream(), a, b, c, side, side, side).value(); };
    const auto theirs =
        peer::half_product(stream().native_handle(), a.data(), b.data(), c.data(), side);
    if (!theirs) {
        throw Skipped("it needs cuBLAS on the loader's path");
    }
    bed.run_and_wait(ours);
    const auto got = c.download().value();
    bed.run_and_wait(theirs);
    const auto agrees = [](float x, float y) {
        return std::abs(x - y) <= 2e-3F * (std::abs(y) + 1);
    };
    require(std::ranges::equal(got, c.download().value(), agrees), "accel and cuBLAS differ");
    return bed.time(ours, theirs);
}

} // namespace hardware
} // namespace

Group hardware_rows(const Settings& settings) {
    using namespace hardware;
    const auto row = [&](const char* name, double goal, Comparison (*measure)(Testbed&)) {
        return Row{name, goal, [=] {
                       Testbed bed(stream(), peer::cuda_kernels(stream().native_handle()),
                                   settings);
                       return measure(bed);
                   }};
    };
    return {row("rotation", 0.95, rotation),
            row("bf16/rms_norm", 0.85, on_rows<Operation::rms_norm>),
            row("bf16/softmax", 0.85, on_rows<Operation::softmax>), row("gemm", 0.6, product)};
}

} // namespace bench
