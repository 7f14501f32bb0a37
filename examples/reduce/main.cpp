// Sums n integers with shuffles within a wave, shared memory within a block, and one atomic
// addition for each block.
#include "../example.hpp"
#include "sum.hpp"

#include <algorithm>
#include <cinttypes>
#include <numeric>
#include <random>

accel::Result<> reduce(const example::Arguments& arguments) {
    std::vector<int> values(arguments.number(0, 1'000'000, 1'000'000'000));
    std::ranges::generate(values, std::minstd_rand{});

    ACCEL_TRY(auto device, example::open_device());
    ACCEL_TRY(const auto input, device.upload(values));
    ACCEL_TRY(auto total, device.allocate<std::int64_t>(1));

    // Enough blocks to fill the device; the kernel strides over the rest.
    const auto blocks =
        std::min<std::size_t>((values.size() + 255) / 256, 8 * device.info().compute_units);
    ACCEL_TRY(accel::run<sum>(device, accel::Shape{accel::Grid{blocks}, accel::Block{256}}, input,
                              total));

    ACCEL_TRY(const auto result, total.download());
    const auto expected = std::accumulate(values.begin(), values.end(), std::int64_t{0});
    example::require(result[0] == expected, "the sum is " + std::to_string(result[0]) + ", not " +
                                                std::to_string(expected));
    std::printf("%zu integers add up to %" PRId64 ", as on the host\n", values.size(), result[0]);
    return accel::success();
}

int main(int argc, char** argv) { return example::run(reduce, argc, argv, {"n"}); }
