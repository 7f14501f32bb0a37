// Fast math, arithmetic on 16-bit floats, and vectors.
#include "../support.hpp"

#include "fast_math.hpp"
#include "kernels.hpp"

#include <cmath>

namespace conformance {
namespace {

/// The size of a float's last place, near `value`.
double ulp(double value) { return std::ldexp(1.0, std::ilogb(value) - 23); }

/// x is within 80 of 0, and mostly within pi. y is positive, and often near 1.
template <class Case>
std::vector<Case> random_cases() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit(-1, 1);
    std::vector<Case> cases(scaled(1 << 20, 1 << 14, 512));
    for (std::size_t i = 0; i < cases.size(); ++i) {
        cases[i].x = unit(random) * (i % 4 == 0 ? 80 : 3.14159F);
        cases[i].y = std::exp2(unit(random) * (i % 2 == 0 ? 100 : 1.5F));
    }
    return cases;
}

/// The errors that <accel/math.hpp> states.
template <class Case>
bool is_within_bounds(const Case& got) {
    const double x = got.x;
    const double y = got.y;
    const double turn = std::abs(x) <= 3.1416 ? 0x1p-20 : 0x1p-21 * std::abs(x);
    return std::abs(got.exp - std::exp(x)) <= (3 + 1.25 * std::abs(x)) * ulp(std::exp(x)) &&
           std::abs(got.log - std::log(y)) <= std::max(0x1p-21, 4 * ulp(std::log(y))) &&
           std::abs(got.sin - std::sin(x)) <= turn && std::abs(got.cos - std::cos(x)) <= turn &&
           std::abs(got.quotient - x / y) <= 3 * ulp(x / y);
}

template <class T>
void check_arithmetic() {
    std::mt19937 random(2);
    std::vector<T> values(4 * scaled(1 << 16, 1 << 12, 256));
    for (T& value : values) {
        value = std::bit_cast<T>(static_cast<std::uint16_t>(random()));
    }
    auto buffer = must(device().upload(values));
    must(run<hardware::calculate<T>>(device(), Threads{values.size() / 4}, buffer));
    const auto got = contents(buffer);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double a = values[i / 4 * 4];
        const double b = values[i / 4 * 4 + 1];
        const T expected(std::array{a + b, a - b, a * b, a / b}[i % 4]);
        if (std::isnan(+expected) ? !std::isnan(+got[i]) : got[i].bits != expected.bits) {
            FAIL("operation ", i % 4, " of ", a, " and ", b, " gave ", +got[i]);
        }
    }

    auto totals = zeros<T>(5);
    must(run<hardware::update_narrow<T>>(device(), Shape{Grid{4}, Block{50}}, totals));
    const auto narrow = contents(totals);
    CHECK(std::vector<float>(narrow.begin(), narrow.end()) ==
          std::vector<float>{200, -100, 199, -199, 50});
}

} // namespace

TEST_CASE("the fast functions and rsqrt are within their stated errors") {
    auto cases = random_cases<hardware::FastResults>();
    auto buffer = must(device().upload(cases));
    must(run<hardware::use_fast_functions>(device(), Threads{cases.size()}, buffer));
    for (const auto& got : contents(buffer)) {
        const double power = std::exp2(double{got.x});
        const double bits = std::log2(double{got.y});
        const auto root = static_cast<double>(1 / std::sqrt(static_cast<long double>(got.y)));
        if (!(is_within_bounds(got) && std::abs(got.exp2 - power) <= 3 * ulp(power) &&
              std::abs(got.log2 - bits) <= std::max(0x1p-21, 4 * ulp(bits)) &&
              std::abs(got.rsqrt - root) <= 2 * ulp(root) &&
              std::abs(got.wide_rsqrt - root) <= 0x1p-28 * ulp(root))) {
            FAIL("out of bounds for ", got.x, " and ", got.y);
        }
    }

    cases.resize(3);
    cases[0].y = 0x1p-140F;
    cases[1].y = 0;
    cases[2].y = INFINITY;
    buffer = must(device().upload(cases));
    must(run<hardware::use_fast_functions>(device(), Threads{3}, buffer));
    CHECK(must(buffer.read(0)).rsqrt == 0x1p70F);
    CHECK(must(buffer.read(1)).rsqrt == INFINITY);
    CHECK(must(buffer.read(2)).rsqrt == 0);
}

TEST_CASE("FAST_MATH approximates floats on a GPU, within the same errors, and no doubles") {
    auto buffer = must(device().upload(random_cases<hardware::Approximations>()));
    must(run<hardware::use_fast_math>(device(), Threads{buffer.size()}, buffer));
    std::size_t inexact_quotients = 0;
    for (const auto& got : contents(buffer)) {
        const double root = std::sqrt(double{got.y});
        if (!(is_within_bounds(got) && std::abs(got.root - root) <= 2 * ulp(root) &&
              std::abs(got.inverse_root - 1 / root) <= 2 * ulp(1 / root) &&
              got.precise == double{got.x} / got.y)) {
            FAIL("out of bounds for ", got.x, " and ", got.y);
        }
        inexact_quotients += got.quotient != got.x / got.y ? 1 : 0;
    }
    CHECK((inexact_quotients != 0) ==
          (machine() == Machine::gpu || machine() == Machine::emulator));
}

TEST_CASE("arithmetic on Half and BFloat16 rounds once, and their atomics lose nothing") {
    check_arithmetic<Half>();
    check_arithmetic<BFloat16>();
}

TEST_CASE("a span is seen as vectors only if it is whole and aligned") {
    static_assert(alignof(Vector<Half, 4>) == 8 && alignof(Vector<double, 4>) == 16);
    static_assert(Vector<int, 2>{1, 2} * Vector<int, 2>{3, 4} + 1 == Vector<int, 2>{4, 9});
    std::vector<float> values(32);
    std::iota(values.begin(), values.end(), 120.25F);
    const auto in = must(device().upload(values));
    auto out = zeros<BFloat16>(32);
    must(run<hardware::scale_vectors>(device(), Threads{4}, in, out));
    const auto got = contents(out);
    for (std::size_t i = 0; i < got.size(); ++i) {
        CHECK(got[i].bits == BFloat16(1 + 2 * values[i]).bits);
    }
    refused(run<hardware::scale_vectors>(device(), Threads{1}, must(in.view(0, 12)), out),
            ErrorKind::panic, {"kernels.hpp", "12 elements", "vectors of 8"});
    refused(run<hardware::scale_vectors>(device(), Threads{1}, must(in.view(1, 8)), out),
            ErrorKind::panic, {"not aligned to 16 bytes"});
}

} // namespace conformance
