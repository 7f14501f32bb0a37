// The sorts that the library holds, against the standard library's.
#include "support.hpp"

#include <accel/parallel.hpp>

#include <cmath>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

namespace {

/// About the size of the radix sort's largest tile.
constexpr std::size_t radix_tile = 8192;

/// With many equal keys, which differ in each of their bytes.
template <class Key>
std::vector<Key> keys_with_ties(std::size_t length) {
    const auto pool = random_values<Key>(length / 3 + 1, 5);
    std::vector<Key> keys;
    for (const std::uint32_t pick : random_values<std::uint32_t>(length, 6)) {
        keys.push_back(pool[pick % pool.size()]);
    }
    return keys;
}

template <class Key, class Value, class Less = std::less<>>
void check_pairs(const std::vector<Key>& keys, std::size_t offset, Less less = {}) {
    const auto values = random_values<Value>(keys.size(), 2);
    const Guarded own_keys(keys, offset);
    const Guarded own_values(values, offset);
    accel::sort_by_key(device(), own_keys.view, own_values.view, less).value();
    const auto order = stable_order(keys, less);
    CHECK(own_keys.holds(permuted(keys, order)));
    CHECK(own_values.holds(permuted(values, order)));
}

template <class Key, class Value>
void check_pairs() {
    for_each_range(radix_tile, [](std::size_t length, std::size_t offset) {
        if (offset == 1 || !is_slow()) {
            check_pairs<Key, Value>(keys_with_ties<Key>(is_slow() ? length / 3 : length), offset);
        }
    });
}

} // namespace

TEST_CASE_TEMPLATE("sort matches the standard library", Key, std::int8_t, std::uint16_t, int,
                   unsigned, float, std::int64_t, double) {
    for_each_range(radix_tile, [](std::size_t length, std::size_t offset) {
        auto keys = random_values<Key>(is_slow() ? length / 3 : length);
        const Guarded own(keys, offset);
        if (offset == 0) {
            accel::sort(device(), own.view).value();
            std::ranges::sort(keys);
        } else {
            accel::sort(device(), own.view, std::greater<>{}).value();
            std::ranges::sort(keys, std::greater<>{});
        }
        CHECK(own.holds(keys));
    });
}

TEST_CASE("sort_by_key is stable, for each size of key and of value") {
    check_pairs<int, unsigned>();
    check_pairs<float, std::uint64_t>();
    check_pairs<std::uint64_t, int>();
    check_pairs<std::int64_t, Affine>();
    check_pairs<std::uint8_t, Text>();
    check_pairs<unsigned, Run>();
    check_pairs<int, int>(keys_with_ties<int>(9001), 0, std::greater<int>{});
}

TEST_CASE("a sort is right whichever bytes of its keys are all alike") {
    for (std::uint32_t varying = 0; varying < 16; varying += is_slow() ? 3 : 1) {
        CAPTURE(varying);
        const std::uint32_t mask = (varying * 0x204081 & 0x01010101) * 0xff;
        auto keys = random_values<std::uint32_t>(9001);
        for (std::uint32_t& key : keys) {
            key = (key & mask) | (0x9a3c5e17 & ~mask);
        }
        check_pairs<std::uint32_t, int>(keys, 0);
    }
}

TEST_CASE("a pass over many narrow keys takes several launches") {
    if (!is_slow()) {
        check_pairs<std::uint16_t, std::uint8_t>(random_values<std::uint16_t>(5'000'011), 1);
    }
}

TEST_CASE_TEMPLATE("-0 is less than +0, and NaNs come last in either direction", T, float, double,
                   accel::Half, accel::BFloat16) {
    const std::vector<float> rising{-INFINITY, -2, -0x1p-14F, -0.0F, 0, 0x1p-14F, 3, INFINITY};
    std::vector<float> mixed{NAN, 3, 0, -NAN, -INFINITY, -0.0F, INFINITY, -2, 0x1p-14F, -0x1p-14F};
    std::vector<T> keys(mixed.begin(), mixed.end());
    for (const bool descends : {false, true}) {
        auto own = device().upload(keys).value();
        (descends ? accel::sort(device(), own, std::greater<>{}) : accel::sort(device(), own))
            .value();
        const auto sorted = own.download().value();
        for (std::size_t i = 0; i < rising.size(); ++i) {
            const float wanted = rising[descends ? rising.size() - 1 - i : i];
            CHECK(std::bit_cast<std::uint32_t>(static_cast<float>(sorted[i])) ==
                  std::bit_cast<std::uint32_t>(wanted));
        }
        CHECK(std::isnan(static_cast<float>(sorted[8])));
        CHECK(std::isnan(static_cast<float>(sorted[9])));
    }
}

TEST_CASE("sort_by_key refuses unequal lengths and an overlap") {
    auto data = device().allocate<int>(9).value();
    const auto keys = data.view(0, 4).value();
    CHECK(is_refused(accel::sort_by_key(device(), keys, data.view(4, 5).value()),
                     "has 5 elements and must have 4"));
    CHECK(is_refused(accel::sort_by_key(device(), keys, data.view(3, 4).value()), "overlap"));
    CHECK(is_refused(accel::sort_by_key(device(), keys, keys), "overlap"));
}

TEST_CASE("a graph can replay a sort") {
    auto keys = device().allocate<int>(9001).value();
    const auto graph = accel::Graph::record(device(), [&](accel::Stream& stream) {
                           return accel::sort(stream, keys);
                       }).value();
    for (const unsigned seed : {1U, 2U}) {
        auto values = random_values<int>(keys.size(), seed);
        accel::copy(values, keys).value();
        graph.run().value();
        std::ranges::sort(values);
        CHECK((keys.download().value() == values));
    }
}

TEST_CASE("a sort that has no memory leaves its input whole") {
    if (is_slow()) {
        return;
    }
    const auto values = random_values<int>(1 << 20);
    auto keys = device().upload(values).value();
    auto others =
        device().allocate<std::array<char, 512>>(keys.size(), accel::uninitialized).value();
    device().trim().value();

    // There is room for a copy of the keys, but not for one of the values too.
    constexpr std::size_t room = 96 << 20;
    rlimit usual{};
    getrlimit(RLIMIT_AS, &usual);
    accel::Buffer<char> ballast;
    if (is_cpu()) {
        std::size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit tight{pages * static_cast<std::size_t>(getpagesize()) + room, usual.rlim_max};
        setrlimit(RLIMIT_AS, &tight);
    } else {
        const std::size_t free = device().memory_usage().value().free;
        ballast = device().allocate<char>(free - room, accel::uninitialized).value();
    }
    const accel::Result<> result = accel::sort_by_key(device(), keys, others);
    setrlimit(RLIMIT_AS, &usual);
    ballast = {};
    device().trim().value();

    CHECK(fails(result, accel::ErrorKind::out_of_memory, ""));
    CHECK((keys.download().value() == values));
}
