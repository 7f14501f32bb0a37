// gather, lower_bound and histogram, against plain loops and the standard library.
#include "support.hpp"

#include <accel/parallel.hpp>

#include <cmath>

namespace {

__extension__ using Wide = __int128;

template <class T, class Index>
void check_gather() {
    for_each_range(256, [](std::size_t length, std::size_t offset) {
        const auto values = random_values<T>(101);
        std::vector<Index> indices;
        for (const unsigned pick : random_values<unsigned>(length)) {
            indices.push_back(static_cast<Index>(pick % values.size()));
        }
        const Guarded out(std::vector<T>(length), offset);
        accel::gather(device(), Guarded(values, 0).view, Guarded(indices, offset).view, out.view)
            .value();
        CHECK(out.holds(permuted(values, indices)));
    });
}

template <class T, class Less = std::less<>>
std::vector<int> bounds_of(const std::vector<T>& sorted, const std::vector<T>& needles,
                           Less less = {}) {
    auto out = device().allocate<int>(needles.size()).value();
    accel::lower_bound(device(), Guarded(sorted, 1).view, Guarded(needles, 1).view, out, less)
        .value();
    return out.download().value();
}

template <class Count = unsigned, class T, class Bound>
std::vector<Count> counts_of(const std::vector<T>& values, std::size_t bins, Bound lower,
                             Bound upper, std::size_t offset = 0) {
    auto counts = device().upload(std::vector<Count>(bins, 7)).value();
    accel::histogram(device(), Guarded(values, offset).view, counts, lower, upper).value();
    return counts.download().value();
}

template <class Count, class T, class Bound>
void check_integer_bins(const std::vector<T>& values, std::size_t bins, Bound lower, Bound upper,
                        std::size_t offset = 0) {
    CAPTURE(bins);
    std::vector<Count> wanted(bins);
    for (const T value : values) {
        if (Wide{value} >= lower && Wide{value} < upper) {
            ++wanted[static_cast<std::size_t>((Wide{value} - lower) * bins /
                                              (Wide{upper} - lower))];
        }
    }
    CHECK((counts_of<Count>(values, bins, lower, upper, offset) == wanted));
}

} // namespace

TEST_CASE("gather takes any element and any integer index") {
    check_gather<float, int>();
    check_gather<Text, std::uint8_t>();
    check_gather<std::array<double, 2>, std::size_t>();
    check_gather<std::int16_t, std::int16_t>();
}

TEST_CASE("gather panics at an index that is out of range, and refuses an overlap") {
    auto in = device().allocate<int>(5).value();
    auto out = device().allocate<int>(2).value();
    const auto indices = [](int last) { return device().upload(std::vector{0, last}).value(); };
    CHECK(
        panics(accel::gather(device(), in, indices(5), out), "index 5 is out of range for size 5"));
    CHECK(panics(accel::gather(device(), in, indices(-1), out), "index -1 is out of range"));
    CHECK(is_refused(accel::gather(device(), in, indices(1), in), "must have 2"));
    CHECK(is_refused(accel::gather(device(), in, indices(1), in.view(3, 2).value()), "overlap"));
    CHECK(is_refused(accel::gather(device(), in, out, out), "overlap"));
}

TEST_CASE_TEMPLATE("lower_bound matches the standard library", T, std::int8_t, int, float,
                   std::uint64_t) {
    const auto check = [](std::size_t length, auto less) {
        auto sorted = random_values<T>(length);
        auto needles = random_values<T>(99, 2);
        needles.insert(needles.end(), sorted.begin(), sorted.begin() + (length > 0 ? 1 : 0));
        std::ranges::sort(sorted, less);
        std::vector<int> wanted;
        wanted.reserve(needles.size());
        for (const T needle : needles) {
            wanted.push_back(
                static_cast<int>(std::ranges::lower_bound(sorted, needle, less) - sorted.begin()));
        }
        CHECK((bounds_of(sorted, needles, less) == wanted));
    };
    for (const std::size_t length : {0UL, 1UL, 2UL, 1000UL, 4097UL}) {
        check(length, std::less<>{});
        check(length, std::greater<>{});
    }
}

TEST_CASE("lower_bound takes both zeros for equal, and all NaNs") {
    const std::vector<double> needles{0.0, -0.0, NAN, -NAN, INFINITY};
    CHECK(
        (bounds_of<double>({-1, -0.0, 0.0, 1, NAN, -NAN}, needles) == std::vector{1, 1, 4, 4, 4}));
    CHECK((bounds_of<double>({1, 0.0, -0.0, -1, NAN}, needles, std::greater<>{}) ==
           std::vector{1, 1, 4, 4, 0}));
}

TEST_CASE("lower_bound refuses an output that cannot hold every position") {
    const auto sorted = device().allocate<int>(256).value();
    auto out = device().allocate<std::uint8_t>(256).value();
    CHECK(is_refused(accel::lower_bound(device(), sorted, sorted, out), "as great as 256"));
}

TEST_CASE("a histogram of integers is exact") {
    for_each_range(4096, [](std::size_t length, std::size_t offset) {
        check_integer_bins<unsigned>(random_values<std::uint8_t>(length), 256, 0, 256, offset);
        check_integer_bins<int>(random_values<int>(length), 77, -2'000'000'011, 1'000'000'007,
                                offset);
    });
    std::vector<std::int16_t> all(is_slow() ? 3000 : 65536);
    std::iota(all.begin(), all.end(), std::int16_t{-2000});
    for (const std::size_t bins : {1UL, 7UL, 1000UL, 8192UL, 8193UL, 100'003UL}) {
        check_integer_bins<std::uint64_t>(all, bins, -1999, 30'011);
    }
    check_integer_bins<unsigned>(random_values<std::int8_t>(999), 10, -1000L, 1L << 40);
    check_integer_bins<unsigned>(random_values<std::uint8_t>(999), 10, -50, 150);
    check_integer_bins<unsigned>(random_values<std::int64_t>(999), 13, INT64_MIN, INT64_MAX);

    // Each side of each edge, where the range needs more than 32 bits.
    const std::uint64_t width = 1'000'000'000'000'000'003;
    std::vector<std::uint64_t> edges;
    for (std::uint64_t edge = 0; edge <= 18; ++edge) {
        edges.insert(edges.end(), {edge * width - 1, edge * width, edge * width + 1});
    }
    check_integer_bins<unsigned>(edges, 18, std::uint64_t{0}, 18 * width);

    auto counts = device().allocate<int>(3).value();
    accel::histogram(device(), device().upload(std::vector{2, 0, 2, 3, -1}).value(), counts)
        .value();
    CHECK((counts.download().value() == std::vector{1, 0, 2}));
}

TEST_CASE_TEMPLATE("a histogram of floats leaves out NaNs and what is outside", T, float, double) {
    for_each_range(4096, [](std::size_t length, std::size_t offset) {
        const auto values = random_values<T>(length);
        std::vector<unsigned> wanted(24);
        for (const T value : values) {
            if (value >= -7 && value < 5) {
                ++wanted[static_cast<std::size_t>(2 * (value + 7))];
            }
        }
        CHECK((counts_of(values, 24, -7, 5, offset) == wanted));
    });
    const T last = std::nextafter(T{1}, T{0});
    const std::vector<T> edges{NAN, INFINITY, -INFINITY, 1, last, -1, std::nextafter(T{-1}, T{-2})};
    CHECK((counts_of(edges, 3, -1, 1) == std::vector{1U, 0U, 1U}));
}

TEST_CASE("histogram refuses bins that mean nothing") {
    const auto in = device().allocate<float>(4).value();
    auto counts = device().allocate<unsigned>(4).value();
    CHECK(is_refused(accel::histogram(device(), in, counts, 1, 1), "not below"));
    CHECK(is_refused(accel::histogram(device(), in, counts, 0, NAN), "not below"));
    CHECK(is_refused(accel::histogram(device(), in, counts, 0, INFINITY), "too wide"));
    CHECK(is_refused(accel::histogram(device(), in, counts.view(0, 0).value(), 0, 1), "0 counts"));
    CHECK(is_refused(accel::histogram(device(), counts, counts), "overlap"));
}
