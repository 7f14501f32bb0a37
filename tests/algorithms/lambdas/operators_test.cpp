// The algorithms with lambdas for their operators, against the standard library's.
#include "../support.hpp"

#include <accel/parallel.hpp>

#include <cmath>

using accel::View;

namespace {

/// It has no default constructor, and cannot be assigned.
struct Best {
    const int value;
    const std::size_t position;
};

template <class Key, class Less>
void check_merge_sort(std::size_t tile, const Less& less, const auto& on_host) {
    for_each_range(tile, [&](std::size_t length, std::size_t offset) {
        const auto keys = random_values<Key>(length);
        const auto order = stable_order(keys, on_host);
        const Guarded own(keys, offset);
        if (offset == 0) {
            accel::sort(device(), own.view, less).value();
        } else {
            const auto values = random_values<Affine>(length, 2);
            const Guarded moved(values, offset);
            accel::sort_by_key(device(), own.view, moved.view, less).value();
            CHECK(moved.holds(permuted(values, order)));
        }
        CHECK(own.holds(permuted(keys, order)));
    });
}

template <class T, class Keep>
void check_copy_if(std::size_t tile, const Keep& keep) {
    for_each_range(tile, [&](std::size_t length, std::size_t offset) {
        const auto values = random_values<T>(length);
        auto wanted = values;
        const auto kept = std::ranges::copy_if(values, wanted.begin(), keep).out - wanted.begin();
        const Guarded in(values, offset);
        const Guarded out(values, 1 - offset);
        const Guarded<T>& target = offset == 0 ? out : in;
        CHECK(accel::copy_if(device(), in.view, target.view, keep).value() ==
              static_cast<std::size_t>(kept));
        CHECK(target.holds(wanted));
    });
}

} // namespace

TEST_CASE("transform_reduce calls its function once for each index, and takes any plain result") {
    const auto stream = device().create_stream().value();
    for_each_range(1024, [&](std::size_t length, std::size_t offset) {
        auto values = random_values<std::int8_t>(length);
        const Guarded own(values, offset);
        const View data = own.view;
        const auto first_least = [](Best a, Best b) { return b.value < a.value ? b : a; };
        const auto at = [=](std::size_t i) { return Best{data[i], i}; };
        const auto least = std::ranges::min_element(values) - values.begin();
        CHECK(accel::transform_reduce(stream, length, Best{128, 0}, first_least, at)
                  .value()
                  .position == static_cast<std::size_t>(least));

        const auto flip = [=](std::size_t i) {
            return std::exchange(data[i], static_cast<std::int8_t>(~data[i]));
        };
        CHECK(accel::transform_reduce(device(), length, 5L, accel::Plus{}, flip).value() ==
              std::accumulate(values.begin(), values.end(), 5L));
        std::ranges::transform(values, values.begin(), std::bit_not<std::int8_t>{});
        CHECK(own.holds(values));
    });
}

TEST_CASE("a floating-point transform_reduce gives the same bits on each run") {
    const int count = is_slow() ? 5003 : 20'000'003;
    const auto term = [](int i) { return 1 / static_cast<float>(i % 1000 + 1); };
    const auto sum = [&] {
        return accel::transform_reduce(device(), count, 0.0F, accel::Plus{}, term).value();
    };
    double exact = 0;
    for (int i = 0; i < count; ++i) {
        exact += term(i);
    }
    const float first = sum();
    CHECK(first == doctest::Approx(exact).epsilon(1e-5));
    for (int run = 0; run < (is_slow() ? 1 : 10); ++run) {
        CHECK(sum() == first);
    }
}

TEST_CASE("transform, reduce and the scans take lambdas, and may change the type") {
    struct Interval {
        int low = 0;
        int high = 0;
        Interval() = default;
        explicit Interval(int point) : low(point), high(point) {}
        bool operator==(const Interval&) const = default;
    };
    const auto hull = [](Interval a, Interval b) {
        a.low = std::min(a.low, b.low);
        a.high = std::max(a.high, b.high);
        return a;
    };
    const std::size_t length = is_slow() ? 6007 : 100'003;
    const auto values = random_values<int>(length);
    const auto in = device().upload(values).value();

    const View table = device().upload(std::vector{0.5, 1.5}).value();
    auto halves = device().allocate<double>(length).value();
    accel::transform(device(), in, halves, [=](int value) { return table[value & 1]; }).value();
    const auto odd = std::ranges::count_if(values, [](int value) { return value % 2 != 0; });
    const auto add = [=](double a, double b) { return a + b + (table[0] - 0.5); };
    CHECK(accel::reduce(device(), halves, 0, add).value() ==
          0.5 * static_cast<double>(length) + static_cast<double>(odd));

    const std::vector<Interval> points(values.begin(), values.end());
    const Guarded hulls(std::vector<Interval>(length), 1);
    accel::inclusive_scan(device(), in, hulls.view, hull).value();
    CHECK(hulls.holds(inclusive_reference(points, hull)));
    accel::exclusive_scan(device(), in, hulls.view, Interval(3), hull).value();
    CHECK(hulls.holds(exclusive_reference(points, Interval(3), hull)));
    CHECK((accel::reduce(device(), in, points[0], hull).value() ==
           inclusive_reference(points, hull).back()));

    const std::vector<long> wide(values.begin(), values.end());
    const Guarded sums(wide, 0);
    accel::inclusive_scan(device(), in, sums.view).value();
    CHECK(sums.holds(inclusive_reference(wide, std::plus<>{})));
    CHECK(accel::reduce(device(), in, 0L, [](long a, long b) { return a + b; }).value() ==
          std::accumulate(wide.begin(), wide.end(), 0L));
}

TEST_CASE("a sort with a comparator is stable") {
    const auto ranks = random_values<std::uint8_t>(1024);
    const View table = device().upload(ranks).value();
    check_merge_sort<unsigned>(
        4352, [=](unsigned a, unsigned b) { return table[a % 1024] < table[b % 1024]; },
        [&](unsigned a, unsigned b) { return ranks[a % 1024] < ranks[b % 1024]; });
    const auto by_letter = [](const Text& a, const Text& b) { return a.letters[3] > b.letters[3]; };
    check_merge_sort<Text>(1792, by_letter, by_letter);
}

TEST_CASE("a comparator that is no order gives an error, or else loses nothing") {
    for (const std::size_t length : {900UL, is_slow() ? 9001UL : 200'003UL}) {
        auto values = random_values<float>(length);
        for (std::size_t i = 0; i < length; ++i) {
            values[i] = i % 5 == 0 ? NAN : values[i] + static_cast<float>(i % 997) / 1024;
        }
        auto keys = device().upload(values).value();
        const accel::Result<> result =
            accel::sort(device(), keys, [](float a, float b) { return a < b; });
        if (!result) {
            CHECK(panics(result, "not a strict weak order"));
            continue;
        }
        const auto bits_of = [](const std::vector<float>& floats) {
            std::vector<unsigned> bits(floats.size());
            std::memcpy(bits.data(), floats.data(), floats.size() * sizeof(float));
            std::ranges::sort(bits);
            return bits;
        };
        CHECK((bits_of(keys.download().value()) == bits_of(values)));
    }
}

TEST_CASE("copy_if keeps the order, also in place") {
    check_copy_if<int>(8192, [](int value) { return value % 3 == 0; });
    check_copy_if<Text>(2816, [](const Text& text) { return text.letters[0] != 0; });

    auto data = device().allocate<int>(9).value();
    const auto all = [](int) { return true; };
    const auto low = data.view(0, 8).value();
    CHECK(is_refused(accel::copy_if(device(), data, low, all), "has 8 elements and must have 9"));
    CHECK(is_refused(accel::copy_if(device(), low, data.view(1, 8).value(), all), "overlap"));
}

TEST_CASE("lower_bound takes a comparator, and needles of another type") {
    const auto sorted =
        device().upload(std::vector<Affine>{{1, 0}, {3, 0}, {3, 1}, {8, 0}}).value();
    const auto needles = device().upload(std::vector{0U, 3U, 4U, 9U}).value();
    auto out = device().allocate<int>(4).value();
    accel::lower_bound(device(), sorted, needles, out, [](Affine each, unsigned needle) {
        return each.scale < needle;
    }).value();
    CHECK((out.download().value() == std::vector{0, 1, 3, 4}));
}

TEST_CASE("a panic in a lambda is the algorithm's error, and the next call works") {
    const int length = is_slow() ? 17'000 : 300'007;
    std::vector<int> values(static_cast<std::size_t>(length));
    std::iota(values.begin(), values.end(), 0);
    auto data = device().upload(values).value();
    auto out = device().allocate<int>(values.size()).value();
    // One thread fails, or the first of a wave, or whole blocks, or none.
    for (const auto& [from, to] : {std::pair(length - 2, length - 1), {0, 1}, {0, 9000}, {0, 0}}) {
        CAPTURE(from);
        const auto checked = [length, from = from, to = to](int value) {
            ACCEL_ASSERT(value >= 0 && value < length, "this is no element");
            ACCEL_ASSERT(value < from || value >= to, "a bad element");
            return value;
        };
        const auto holds = [fails = from != to](const auto& result) {
            return fails ? panics(result, "a bad element") : result.has_value();
        };
        const auto greater = [=](int a, int b) { return checked(a) > checked(b); };
        const auto most = [](int a, int b) { return std::max(a, b); };
        accel::copy(values, data).value();
        CHECK(holds(accel::transform_reduce(device(), length, 0, most, checked)));
        CHECK(holds(accel::copy_if(device(), data, out, checked)));
        CHECK(holds(accel::sort(device(), data, greater)));
    }
    CHECK(data.read(0).value() == length - 1);
}

TEST_CASE("a graph can replay a sort with a comparator, and a copy_if") {
    auto data = device().allocate<float>(9001).value();
    auto kept = device().allocate<std::size_t>(1).value();
    const auto graph =
        accel::Graph::record(device(), [&](accel::Stream& stream) -> accel::Result<> {
            ACCEL_TRY(accel::sort(stream, data, [](float a, float b) { return a < b; }));
            return accel::copy_if(stream, data, data, kept, [](float x) { return x > 0; });
        }).value();
    for (const unsigned seed : {1U, 2U}) {
        auto values = random_values<float>(data.size(), seed);
        accel::copy(values, data).value();
        graph.run().value();
        std::erase_if(values, [](float x) { return x <= 0; });
        std::ranges::sort(values);
        CHECK((data.view(0, kept.read(0).value()).value().download().value() == values));
    }
}

TEST_CASE("lengths past 2^32, with lambdas" * doctest::test_suite("huge") * doctest::skip()) {
    using Byte = std::uint8_t;
    const std::size_t length = (std::size_t{5} << 30) + 12'345;
    if (!has_room_for(20)) {
        return;
    }
    const View data = device().allocate<Byte>(length, accel::uninitialized).value();
    const auto scramble = [=] {
        const auto set = [=](std::size_t i) { data[i] = static_cast<Byte>(i % 251); };
        accel::for_each(device(), length, set).value();
    };
    const auto count_of = [=](std::size_t value) { return (length + 250 - value) / 251; };
    const auto check_sorted = [&] {
        const auto falls = [=](std::size_t i) { return data[i] > data[i + 1] ? 1L : 0L; };
        CHECK(accel::transform_reduce(device(), length - 1, 0L, accel::Plus{}, falls).value() == 0);
        auto counts = device().allocate<std::size_t>(251).value();
        accel::histogram(device(), data, counts).value();
        for (std::size_t value = 0; const std::size_t count : counts.download().value()) {
            CHECK(count == count_of(value++));
        }
    };
    scramble();
    accel::sort(device(), data).value();
    check_sorted();
    scramble();
    accel::sort(device(), data, [](Byte a, Byte b) { return a < b; }).value();
    check_sorted();

    auto last = device().upload(std::vector<Byte>{250}).value();
    auto position = device().allocate<std::size_t>(1).value();
    accel::lower_bound(device(), data, last, position).value();
    CHECK(position.read(0).value() == length - count_of(250));
    accel::fill(last, 0).value();
    accel::gather(device(), data, position, last).value();
    CHECK(last.read(0).value() == 250);

    const std::size_t kept =
        accel::copy_if(device(), data, data, [](Byte x) { return x != 0; }).value();
    CHECK(kept == length - count_of(0));
    CHECK(data.read(kept - count_of(250) - 1).value() == 249);
    CHECK(data.read(kept - count_of(250)).value() == 250);

    const accel::Box halves{2, length / 2};
    const auto rows = accel::reshape(data.view(0, length / 2 * 2).value(), 2, length / 2).value();
    accel::for_each(device(), halves, [=](auto j, auto i) {
        rows(j, i) = static_cast<Byte>(j + 1);
    }).value();
    const auto at = [=](auto j, auto i) { return rows(j, i); };
    CHECK(accel::transform_reduce(device(), halves, 0UL, accel::Plus{}, at).value() ==
          length / 2 * 3);
}
