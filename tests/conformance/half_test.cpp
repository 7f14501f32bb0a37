// Half and BFloat16 from the types that are wider than float.
#include "support.hpp"

#include "kernels/math.hpp"

namespace conformance {
namespace {

// Going through float would round each of these to a tie, and then down to even.
static_assert(Half(1 + 0x1p-11 + 0x1p-40).bits == 0x3c01);
static_assert(Half(1 + 0x1p-11L + 0x1p-50L).bits == 0x3c01);
static_assert(BFloat16(1 + 0x1p-8 + 0x1p-40).bits == 0x3f81);
static_assert(BFloat16(0x4040'0001).bits == 0x4e81);

/// Calls `check(tie, step, below)` for numbers halfway between the 16-bit floats `below` and the
/// next, where `step` is their distance.
template <class Narrow, class Check>
void for_each_tie(unsigned infinity, Check check) {
    const auto value_of = [](unsigned bits) {
        return double{std::bit_cast<Narrow>(static_cast<std::uint16_t>(bits))};
    };
    const unsigned stride = scaled(1, 1, 41);
    for (unsigned below = (infinity - 1) % stride; below < infinity; below += stride) {
        const double step = below + 1 < infinity ? value_of(below + 1) - value_of(below)
                                                 : value_of(below) - value_of(below - 1);
        check(value_of(below) + step / 2, step, below);
    }
}

template <class Narrow, class Wide>
struct Roundings {
    std::vector<kernels::WideCase<Wide>> cases;
    std::vector<unsigned> expected;

    void add(Wide value, unsigned bits) {
        cases.push_back({value, {}, {}});
        expected.push_back(bits);
    }

    /// Just under a tie, on it and just over it, with both signs if Wide has them.
    void add_around(Wide tie, Wide nudge, unsigned below) {
        for (const auto& [value, bits] : {std::pair<Wide, unsigned>(tie - nudge, below),
                                          {tie, below + below % 2},
                                          {tie + nudge, below + 1}}) {
            add(value, bits);
            if (Wide(-1) < Wide(0)) {
                add(Wide(0) - value, bits | 0x8000);
            }
        }
    }

    void check() const {
        REQUIRE(!cases.empty());
        auto buffer = must(device().upload(cases));
        must(run<kernels::narrow_wide<Wide>>(device(), Threads{cases.size()}, buffer));
        const auto got = contents(buffer);
        for (std::size_t i = 0; i < got.size(); ++i) {
            const unsigned bits =
                std::is_same_v<Narrow, Half> ? got[i].half.bits : got[i].brain.bits;
            if (bits != expected[i] || Narrow(got[i].value).bits != expected[i]) {
                FAIL(static_cast<double>(got[i].value), " becomes ", bits, " in the kernel and ",
                     Narrow(got[i].value).bits, " on the host, not ", expected[i]);
            }
        }
    }
};

template <class Narrow>
void check_from_double(unsigned infinity) {
    Roundings<Narrow, double> doubles;
    for_each_tie<Narrow>(infinity, [&](double tie, double step, unsigned below) {
        doubles.add_around(tie, step * 0x1p-35, below);
    });
    doubles.add(1e300, infinity);
    doubles.add(-double{INFINITY}, infinity | 0x8000);
    doubles.add(1e-300, 0);
    doubles.add(-0.0, 0x8000);
    doubles.check();
    CHECK(std::isnan(float{Narrow(std::nan(""))}));
}

template <class Narrow, class Integer>
void check_from_integer(unsigned infinity) {
    constexpr bool is_signed = Integer(-1) < Integer(0);
    const double end = std::ldexp(1, 8 * int{sizeof(Integer)} - int{is_signed});
    Roundings<Narrow, Integer> integers;
    for_each_tie<Narrow>(infinity, [&](double tie, double step, unsigned below) {
        if (step >= 4 && tie < end) {
            integers.add_around(static_cast<Integer>(tie), 1, below);
        }
    });
    integers.add(0, 0);
    // The type's farthest value from zero.
    integers.add(is_signed ? static_cast<Integer>(-end) : ~Integer{0},
                 Narrow(is_signed ? -end : end).bits);
    integers.check();
}

TEST_CASE("half: a double is rounded once") {
    check_from_double<Half>(0x7c00);
    check_from_double<BFloat16>(0x7f80);
}

TEST_CASE("half: an integer of any width is rounded once") {
    check_from_integer<Half, int>(0x7c00);
    check_from_integer<BFloat16, int>(0x7f80);
    check_from_integer<BFloat16, u64>(0x7f80);
    check_from_integer<BFloat16, __int128_t>(0x7f80);
}

} // namespace
} // namespace conformance
