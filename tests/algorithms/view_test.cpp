// What the host can do with buffers and arrays, and how a named kernel takes an array.
#include "support.hpp"

#include <accel/view_nd.hpp>

#include <thread>

namespace {

std::vector<int> counting(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

} // namespace

TEST_CASE("read gives one element") {
    const auto data = device().upload(counting(5)).value();
    CHECK(data.read(4).value() == 4);
    CHECK(data.view(2, 2).value().read(1).value() == 3);
    CHECK(is_refused(data.read(5), "index 5 is out of range for size 5"));
    CHECK(is_refused(accel::Buffer<int>().read(0), "out of range for size 0"));
}

TEST_CASE("resize keeps the elements and the kind of memory, and zeroes the rest") {
    auto data = device().upload(counting(3), accel::Memory::pinned).value();
    const accel::View old = data;
    data.resize(5).value();
    CHECK(std::ranges::equal(data.host_span().value(), std::vector{0, 1, 2, 0, 0}));
    data.resize(2).value();
    CHECK((data.download().value() == std::vector{0, 1}));
    CHECK((old.download().value() == counting(3)));

    CHECK(fails(data.resize(std::size_t{1} << 50), accel::ErrorKind::out_of_memory, ""));
    CHECK(data.read(1).value() == 1);
    data.resize(0).value();
    data.resize(2).value();
    CHECK((data.download().value() == std::vector{0, 0}));

    auto empty = device().allocate<int>(0).value();
    empty.resize(1).value();
    CHECK(empty.read(0).value() == 0);
    CHECK(is_refused(accel::Buffer<int>().resize(1), "belongs to no device"));
}

TEST_CASE("reshape and slice check each axis") {
    const auto data = device().upload(counting(24)).value();
    CHECK(is_refused(accel::reshape(data, 5, 5), "24 elements cannot be reshaped to 5 x 5"));
    CHECK(is_refused(accel::reshape(data, -4, -6), "to -4 x -6"));
    CHECK(is_refused(accel::reshape(data, (1L << 62) + 6, 4), "cannot be reshaped"));

    using accel::Range;
    const auto cube = accel::reshape(data, 2, 3, 4).value();
    const auto part = cube.slice(Range{0, 2}, 1, Range{1, 3}).value();
    CHECK(part.extent(0) == 2);
    CHECK((part.download().value() == std::vector{5, 6, 17, 18}));
    CHECK((part.slice(1).value().download().value() == std::vector{17, 18}));
    CHECK(cube.slice(1, Range{3, 3}).value().download().value().empty());
    CHECK(is_refused(cube.slice(2), "index 2 of axis 0, which has 2"));
    CHECK(is_refused(cube.slice(-1), "index -1 of axis 0"));
    CHECK(is_refused(cube.slice(0, Range{1, 4}), "from 1 up to 4 of axis 1, which has 3"));
    CHECK_THROWS_WITH(static_cast<void>(cube(0, 0, 0)), doctest::Contains("only in a kernel"));
}

TEST_CASE("a named kernel takes an array as a Span2D, a Span3D or a SpanND, in order") {
    using accel::Range;
    auto in = device().allocate<int>(120).value();
    auto out = device().allocate<int>(24).value();
    const auto plane = accel::reshape(in, 10, 12).value().slice(Range{1, 3}, Range{2, 5}).value();
    const auto cube = accel::reshape(in, 4, 5, 6).value().slice(Range{2, 4}, Range{1, 3}).value();
    const auto result = accel::reshape(out, 2, 2, 2, 3).value();

    // Nothing but the arrays orders these two streams and the download.
    const auto first = device().create_stream().value();
    const auto second = device().create_stream().value();
    first.then([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }).value();
    accel::copy(first, device().upload(counting(120)).value(), in).value();
    accel::launch<combine_arrays>(second, accel::Threads{3}, plane, cube, result).value();
    CHECK((result.slice(1, 1).value().download().value() ==
           std::vector{26'102, 27'103, 28'104, 0, 0, 0}));

    CHECK(panics(accel::run<combine_arrays>(device(), accel::Threads{4}, plane, cube, result),
                 "index 3 is out of range for size 3"));
}
