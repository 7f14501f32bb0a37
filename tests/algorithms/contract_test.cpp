// What the algorithms promise beyond their values.
#include "support.hpp"

#include <cmath>

TEST_CASE("calls on a stream run in order, and take the standard operators") {
    const std::size_t length = 70'001;
    const auto stream = device().create_stream().value();
    auto data = device().upload(std::vector<long>(length, -1)).value();
    auto total = device().allocate<long>(1).value();
    accel::transform(stream, data, data, data, std::multiplies<>{}).value();
    accel::exclusive_scan(stream, data, data, 1, std::plus<long>{}).value();
    accel::reduce(stream, std::as_const(data), total).value();
    stream.wait().value();
    CHECK(total.download().value()[0] == length * (length + 1) / 2);

    accel::reduce(stream, data.view(0, 0).value(), total, 5).value();
    CHECK(total.download().value()[0] == 5);
}

TEST_CASE("a graph can replay a scan and a reduce") {
    const unsigned length = 70'001;
    auto in = device().allocate<unsigned>(length).value();
    auto sums = device().allocate<unsigned>(length).value();
    auto total = device().allocate<unsigned>(1).value();
    const auto graph =
        accel::Graph::record(device(), [&](accel::Stream& stream) -> accel::Result<> {
            ACCEL_TRY(accel::inclusive_scan(stream, in, sums));
            return accel::reduce(stream, sums, total);
        }).value();
    for (const unsigned value : {1U, 2U}) {
        accel::fill(in, value).value();
        graph.run().value();
        CHECK(total.download().value()[0] == value * length * ((length + 1) / 2));
    }
}

TEST_CASE("a floating-point reduce gives the same bits on each run and at each alignment") {
    auto values = random_values<float>(is_slow() ? 20'011 : 20'000'003);
    double exact = 0;
    for (float& value : values) {
        value = std::exp(value) / 3;
        exact += value;
    }
    const Guarded aligned(values, 0);
    const Guarded unaligned(values, 3);
    const float first = accel::reduce(device(), aligned.view).value();
    CHECK(first == doctest::Approx(exact).epsilon(1e-5));
    for (int run = 0; run < (is_slow() ? 1 : 10); ++run) {
        CHECK(accel::reduce(device(), aligned.view).value() == first);
        CHECK(accel::reduce(device(), unaligned.view).value() == first);
    }
}

TEST_CASE("Min and Max pass over NaNs") {
    const auto in = device().upload(std::vector{NAN, 3.0F, -2.0F, NAN}).value();
    CHECK(accel::reduce(device(), in, INFINITY, accel::Min{}).value() == -2);
    CHECK(accel::reduce(device(), in, -INFINITY, accel::Max{}).value() == 3);
}

TEST_CASE("a wrong length is an error that gives both lengths") {
    auto five = device().allocate<int>(5).value();
    auto three = device().allocate<int>(3).value();
    const auto check = [](const accel::Result<>& result, const char* text) {
        REQUIRE(result.has_error());
        CHECK(result.error().kind() == accel::ErrorKind::invalid_argument);
        CHECK_MESSAGE(result.error().message().find(text) != std::string::npos,
                      result.error().message());
    };
    check(accel::transform(device(), five, three, five, accel::Plus{}),
          "second input has 3 elements and must have 5");
    check(accel::transform(device(), five, five, three, accel::Plus{}), "output has 3");
    check(accel::inclusive_scan(device(), five, three), "output has 3");
    check(accel::exclusive_scan(device(), three, five), "output has 5");
    check(accel::reduce(device(), five, three), "output has 3 elements and must have 1");
}

TEST_CASE("a scan looks back over several waves' worth of tiles") {
    const std::uint32_t count = 150;
    const std::uint32_t lanes = device().info().wave_size;
    const auto values = random_values<Affine>(count);
    const auto scanned = inclusive_reference(values, Compose{});
    const auto totals = device().upload(values).value();
    const auto running = device().upload(scanned).value();
    for (const std::uint32_t nearest : {0U, 85U, 86U, 117U, 118U, 149U}) {
        CAPTURE(nearest);
        auto words =
            device()
                .allocate<std::uint64_t>(accel::detail::algorithms::Board<Affine>::words_for(count))
                .value();
        auto out = device().allocate<Affine>(lanes).value();
        accel::run<look_far_back>(device(), accel::Shape{accel::Grid{1}, accel::Block{lanes}},
                                  words, totals, running, count, nearest, out)
            .value();
        CHECK((out.download().value() == std::vector(lanes, scanned.back())));
    }
}

TEST_CASE("an output that overlaps an input in part is refused, and nothing is written") {
    const auto values = random_values<int>(9);
    auto data = device().upload(values).value();
    const auto low = data.view(0, 8).value();
    const auto high = data.view(1, 8).value();
    const char* const text = "the output and an input overlap";
    CHECK(is_refused(accel::transform(device(), low, high, low, accel::Plus{}), text));
    CHECK(is_refused(accel::transform(device(), high, low, low, accel::Plus{}), text));
    CHECK(is_refused(accel::inclusive_scan(device(), low, high), text));
    CHECK(is_refused(accel::exclusive_scan(device(), high, low), text));
    CHECK((data.download().value() == values));
}

// Its own test, so that a device that cannot run it reports a skip.
TEST_CASE("lengths past 2^32" * doctest::test_suite("huge") * doctest::skip()) {
    const std::size_t length = (std::size_t{1} << 32) + 12'345;
    if (!has_room_for(20)) {
        return;
    }
    auto data = device().allocate<unsigned>(length, accel::uninitialized).value();
    accel::fill(data, 1).value();
    accel::fill(data.view(length - 1, 1).value(), 4).value();
    accel::transform(device(), data, data, data, accel::Plus{}).value();
    CHECK(accel::reduce(device(), data, 0, accel::Max{}).value() == 8);
    CHECK(accel::reduce(device(), data).value() == static_cast<unsigned>(2 * length + 6));

    accel::exclusive_scan(device(), data, data, 1).value();
    for (const std::size_t first : {0UL, length / 3, length - 20'000}) {
        std::vector<unsigned> wanted(20'000);
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            wanted[i] = static_cast<unsigned>(1 + 2 * (first + i));
        }
        CHECK((data.view(first, wanted.size()).value().download().value() == wanted));
    }
}
