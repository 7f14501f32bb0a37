// CUDA's and HIP's device code, through <accel/cuda.hpp>.
#include "../support.hpp"

#include <accel/cooperative.hpp>
#include <accel/global.hpp>
#include <accel/texture.hpp>

#include "dialect.cuh"

namespace conformance {
namespace {

template <auto Kernel>
void check_verdict(const Shape& shape, int checks_by_each) {
    auto verdict = zeros<ported::Verdict>(1);
    must(run<Kernel>(device(), shape, verdict));
    CHECK(must(verdict.read(0)).failed_line == 0);
    CHECK(must(verdict.read(0)).checks >=
          checks_by_each * static_cast<int>(shape.grid.x * shape.block.x));
}

} // namespace

TEST_CASE("CUDA: the built-in indices") {
    auto out = zeros<uint4>(2 * 3 * 2 * 4 * 3 * 2);
    must(run<ported::positions>(device(), Shape{Grid{2, 3, 2}, Block{4, 3, 2}}, out));
    const auto got = contents(out);
    for (unsigned i = 0; i < got.size(); ++i) {
        CHECK(got[i] == make_uint4(i / 4 % 3, i / 12 % 2, i / 24 / 6, i));
    }
}

TEST_CASE("CUDA: every way to declare shared memory") {
    check_verdict<ported::shared_memory>({Grid{scaled(300, 30, 3)}, Block{64}, 64 * sizeof(int)},
                                         11);

    const auto in = must(device().upload(sequence(5 * 96)));
    auto out = zeros<int>(in.size());
    must(run<ported::reverse_blocks>(device(), Shape{Grid{5}, Block{96}, 96 * sizeof(int)}, in,
                                     out));
    const auto got = contents(out);
    for (std::size_t i = 0; i < got.size(); ++i) {
        CHECK(got[i] == static_cast<int>(i / 96 * 96 * 2 + 95 - i % 96));
    }
}

TEST_CASE("CUDA: __launch_bounds__ limits a block") {
    auto verdict = zeros<ported::Verdict>(1);
    if (!skipped(detail::record<ported::shared_memory>().file->bundle == nullptr,
                 "a build for no GPU does not read the bounds")) {
        invalid(run<ported::shared_memory>(device(), Shape{Grid{1}, Block{128}}, verdict),
                {"launch bound", "64"});
    }
}

TEST_CASE("CUDA: a warp has 32 lanes on any wave") {
    check_verdict<ported::warps>({Grid{2}, Block{128}}, 16);
    check_verdict<ported::warps>({Grid{1}, Block{96}}, 16);
    check_verdict<ported::hip_forms>({Grid{2}, Block{128}, 128 * sizeof(float4)}, 2);
    auto out = zeros<int>(1);
    for (const int width : {0, 12, 64}) {
        refused(run<ported::shuffle_in_width>(device(), Threads{1}, out, width), ErrorKind::panic,
                {"dialect.cuh", "no power of two up to 32"});
    }
}

TEST_CASE("CUDA: cooperative groups") {
    check_verdict<ported::groups>({Grid{2}, Block{128}}, 11);

    auto counter = zeros<int>(2);
    auto tickets = zeros<int>(96);
    must(run<ported::take_tickets>(device(), Shape{Grid{1}, Block{96}}, counter, tickets));
    // The lanes of each of the three warps went together.
    CHECK(contents(counter) == std::vector{64, 3});
    auto taken = contents(tickets);
    std::ranges::sort(taken);
    CHECK(std::vector(taken.begin() + 32, taken.end()) == sequence(64));

    if (!skipped(!device().info().capabilities.cooperative_launch, "no cooperative launch")) {
        const u32 blocks = std::min(device().info().compute_units, 3U);
        auto values = must(device().upload(sequence(blocks * 40)));
        must(run<ported::pass_around>(device(), Cooperative{Grid{blocks}, Block{40}}, values));
        auto expected = sequence(values.size());
        std::rotate(expected.begin(), expected.begin() + 40, expected.end());
        CHECK(contents(values) == expected);
    }
}

TEST_CASE("CUDA: intrinsics") {
    check_verdict<ported::integers>({Grid{1}, Block{1}}, 16);
    check_verdict<ported::floats>({Grid{1}, Block{1}}, 16);
    check_verdict<ported::narrow_floats>({Grid{1}, Block{64}}, 9);
}

TEST_CASE("CUDA: atomics") {
    auto buffer = zeros<ported::Totals>(1);
    must(run<ported::atomics>(device(), Shape{Grid{4}, Block{50}}, buffer));
    const ported::Totals totals = must(buffer.read(0));
    CHECK(totals.sum == -199 * 100);
    CHECK(totals.least == -199);
    CHECK(totals.greatest == 199);
    CHECK(totals.swapped == 600);
    CHECK(totals.up == 200 % 17);
    CHECK(totals.down == 17 - 200 % 17);
    CHECK(totals.bits == (1U << 200 % 31) - 1);
    CHECK(totals.wide == 200ULL << 32);
    CHECK(totals.real == 100);
    CHECK(totals.precise == 50);
    CHECK(__half22float2(totals.halves) == make_float2(200, -400));
    CHECK(__bfloat162float(totals.brain) == 200);
    CHECK(totals.narrow == 9);
}

TEST_CASE("CUDA: the host reaches __constant__ and __device__ variables") {
    const View<float> weights = must(global<ported::weights>(device()));
    const View<unsigned> launches = must(global<ported::launches>(device()));
    CHECK(contents(weights) == std::vector<float>{1, 2, 3, 4});
    auto out = zeros<float>(4);
    must(run<ported::weigh>(device(), Threads{4}, out));
    CHECK(contents(out) == std::vector<float>{11, 22, 13, 24});
    must(copy(std::array{5.0F, 6.0F}, must(weights.view(1, 2))));
    must(run<ported::weigh>(device(), Threads{4}, out));
    CHECK(contents(out) == std::vector<float>{11, 25, 16, 24});
    CHECK(must(launches.read(0)) == 7);
}

TEST_CASE("CUDA: texture and surface objects") {
    using Pixel = Vector<std::uint8_t, 4>;
    const auto image = must(Texture<Pixel, 2>::create(device(), {2, 2}));
    const auto out = must(Texture<Pixel, 2>::create(device(), {2, 2}));
    must(copy(std::vector<Pixel>{{1, 0, 2, 3}, {4, 51, 5, 6}, {7, 255, 8, 9}, {0, 0, 0, 200}},
              image));
    auto fractions = zeros<float>(4);
    const Shape shape{Grid{1}, Block{2, 2}};
    must(run<ported::brighten>(device(), shape, image, out, fractions));
    CHECK(contents(out) ==
          std::vector<Pixel>{{2, 0, 2, 3}, {5, 51, 5, 6}, {8, 255, 8, 9}, {1, 0, 0, 200}});
    CHECK(contents(fractions) == std::vector<float>{0, 0.2F, 1, 0});

    const auto floats = must(Texture<float, 2>::create(device(), {2, 2}));
    const auto narrow = must(Texture<Pixel, 2>::create(device(), {1, 2}));
    refused(run<ported::brighten>(device(), shape, floats, out, fractions), ErrorKind::panic,
            {"dialect.cuh", "type of texel"});
    refused(run<ported::brighten>(device(), shape, image, narrow, fractions), ErrorKind::panic,
            {"index 1 is out of range for size 1"});
}

} // namespace conformance
