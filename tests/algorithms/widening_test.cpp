// Initial values and outputs whose type is not that of the elements.
#include "edge_kernels.hpp"
#include "support.hpp"

namespace {

constexpr int two_billion = 2'000'000'000;

template <class T>
accel::Buffer<T> on_device(const std::vector<T>& values) {
    return device().upload(values).value();
}

template <class Wanted, class Got>
void check_result(const Got& result, Wanted wanted) {
    CHECK(std::same_as<std::remove_cvref_t<decltype(result.value())>, Wanted>);
    CHECK(static_cast<Wanted>(result.value()) == wanted);
}

} // namespace

TEST_CASE("reduce accumulates in a wider initial value's type") {
    const auto two = on_device(std::vector{two_billion, two_billion});
    check_result(accel::reduce(device(), two, std::int64_t{0}), std::int64_t{4'000'000'000});
    check_result(accel::reduce(device(), two.view(0, 0).value(), 1L << 40), 1L << 40);

    for (const long length : {131L, is_slow() ? 20'011L : 1'000'003L}) {
        const auto count = static_cast<std::size_t>(length);
        const Guarded ints(std::vector(count, -two_billion), 1);
        check_result(accel::reduce(device(), ints.view, 5L), 5 - two_billion * length);
        check_result(accel::reduce(device(), ints.view, 0.5),
                     0.5 - static_cast<double>(two_billion * length));
        check_result(accel::reduce(device(), on_device(std::vector(count, ~0U)), 0UL, std::plus{}),
                     ~0U * count);
        check_result(accel::reduce(device(), on_device(std::vector(count, 16'777'215.0F)), 0.0),
                     static_cast<double>(16'777'215 * length));
    }
    const auto bytes = on_device(std::vector<std::uint8_t>(1000, 200));
    check_result(accel::reduce(device(), bytes, 0), 200'000);
}

TEST_CASE("Min and Max do not narrow a wider initial value") {
    const auto ints = on_device(std::vector{7, 3, 9});
    check_result(accel::reduce(device(), ints, INT64_MAX, accel::Min{}), std::int64_t{3});
    check_result(accel::reduce(device(), ints, 1L << 40, accel::Max{}), 1L << 40);
    const auto negative = on_device(std::vector{7, -3});
    check_result(accel::reduce(device(), negative, SIZE_MAX, accel::Min{}), std::int64_t{-3});
    check_result(accel::reduce(device(), on_device(std::vector{1.0F}), 0.1, accel::Min{}), 0.1);

    auto out = device().allocate<int>(1).value();
    accel::reduce(device(), ints, out, INT64_MAX, accel::Min{}).value();
    CHECK(out.download().value()[0] == 3);
}

TEST_CASE("reduce keeps the elements' type for an initial value that is not wider") {
    const auto floats = on_device(std::vector{0.25F, 0.5F});
    check_result(accel::reduce(device(), floats, 0), 0.75F);
    check_result(accel::reduce(device(), floats, 1L), 1.75F);
    check_result(accel::reduce(device(), floats, {}), 0.75F);
    check_result(accel::reduce(device(), floats, {}, accel::Max{}), 0.5F);
    check_result(accel::reduce(device(), on_device(std::vector{0.1}), 0.0F), 0.1);
    check_result(accel::reduce(device(), on_device(std::vector{-1, -2}), 0U), -3);
}

TEST_CASE("a wider result converts to a Result of either type") {
    const auto floats = on_device(std::vector{0.25F, 0.5F});
    const auto returned = [&]() -> accel::Result<float> {
        return accel::reduce(device(), floats, 0.0);
    };
    const auto tried = [&]() -> accel::Result<double> {
        ACCEL_TRY(const auto sum, accel::reduce(device(), floats, 0.0));
        return sum;
    };
    accel::Result<float> copied = accel::reduce(device(), floats, 0.0);
    const accel::Result<double> wide = accel::reduce(device(), floats, 0.0);
    check_result(returned(), 0.75F);
    check_result(tried(), 0.75);
    check_result(copied, 0.75F);
    check_result(wide, 0.75);
    copied = accel::reduce(device(), floats, 1.0);
    check_result(copied, 1.75F);
}

TEST_CASE("a float output gets sums that were kept in a double initial value's type") {
    // Adding 1 to the first element changes no float.
    const auto in = on_device(std::vector{0x1p25F, 1.0F, -0x1p25F, 0.0F});
    auto out = device().allocate<float>(4).value();
    accel::exclusive_scan(device(), in, out, 0.25).value();
    CHECK((out.download().value() == std::vector{0.25F, 0x1p25F, 0x1p25F, 1.25F}));
    accel::reduce(device(), in.view(0, 1).value(), out.view(0, 1).value(), 0.5 - 0x1p25).value();
    CHECK(out.download().value()[0] == 0.5F);
}

TEST_CASE("reduce and exclusive_scan accumulate in a wider output's type, in a graph too") {
    const std::size_t length = 20'011;
    const auto in = on_device(std::vector(length, two_billion));
    auto offsets = device().allocate<std::int64_t>(length).value();
    auto total = device().allocate<std::int64_t>(1).value();
    accel::Graph::record(device(),
                         [&](accel::Stream& stream) -> accel::Result<> {
                             ACCEL_TRY(
                                 accel::exclusive_scan(stream, in, offsets, std::int64_t{-1}));
                             return accel::reduce(stream, in, total);
                         })
        .value()
        .run()
        .value();
    const std::vector<std::int64_t> wide(length, two_billion);
    CHECK((offsets.download().value() == exclusive_reference(wide, -1L, accel::Plus{})));
    CHECK(total.download().value()[0] == length * two_billion);
}

TEST_CASE("block_exclusive_scan accumulates in a wider initial value's type") {
    auto out = device().allocate<std::int64_t>(70).value();
    accel::run<wide_offsets>(device(), accel::Threads{70}, two_billion, out).value();
    const std::vector<std::int64_t> wide(70, two_billion);
    CHECK((out.download().value() == exclusive_reference(wide, 1L << 40, accel::Plus{})));
}
