// <complex> in kernels, against the host's C library in long double.
#include "support.hpp"

#include "kernels/math.hpp"

namespace conformance {
namespace {

struct ComplexRow {
    const char* expression;
    int ulp;
    bool by_parts;
};

#define CONFORMANCE_COMPLEX_ROW(expression, ...) ComplexRow{#expression, __VA_ARGS__},
constexpr std::array complex_rows{CONFORMANCE_COMPLEX(CONFORMANCE_COMPLEX_ROW)};

/// Where a formula's steps overflow, underflow or cancel, and the special values.
template <class T>
std::vector<T> hard_parts() {
    using Real = std::numeric_limits<T>;
    const T power = std::log(Real::max());
    std::vector<T> parts{Real::quiet_NaN()};
    for (const T size : {T{0}, 3 * Real::denorm_min(), Real::min(), Real::epsilon() / 64, T(0.001),
                         T(0.6), T(0.8), T{1}, 1 + Real::epsilon(), T(1.5707963267948966), T{7},
                         T{25}, power + T(0.5), T(1.9) * power, T(1e6), 4 * std::sqrt(Real::max()),
                         Real::max() * T(0.9), Real::infinity()}) {
        parts.insert(parts.end(), {size, -size});
    }
    return parts;
}

/// `size` is what the error is relative to.
template <class T>
bool is_close_part(T got, T expected, long double size, int ulp, bool has_sign) {
    if (std::isnan(got) || std::isnan(expected)) {
        return std::isnan(got) && std::isnan(expected);
    }
    if (!has_sign) {
        got = std::copysign(got, expected);
    }
    using Real = std::numeric_limits<T>;
    return std::isinf(expected) ? got == expected
                                : std::abs(static_cast<long double>(got) - expected) <=
                                      ulp * (size * Real::epsilon() + Real::denorm_min());
}

template <class T>
bool is_close(std::complex<T> z, std::complex<T> got, std::complex<T> expected,
              const ComplexRow& row) {
    // The C standard leaves some signs open where a NaN or an infinite angle comes in.
    const bool has_sign = !std::isnan(z.real()) && !std::isnan(z.imag()) &&
                          !std::isnan(expected.real()) && !std::isnan(expected.imag()) &&
                          !(std::isinf(z.real()) && std::isinf(z.imag()) &&
                            (expected.real() == 0 || expected.imag() == 0));
    const long double whole = std::abs(std::complex<long double>(expected));
    const auto part = [&](T one, T other) {
        const bool is_signed_alike = !has_sign || std::signbit(one) == std::signbit(other);
        return row.by_parts ? is_close_part(one, other, std::abs(other), row.ulp, has_sign) &&
                                  is_signed_alike
                            : is_close_part(one, other, whole, row.ulp, true);
    };
    return part(got.real(), expected.real()) && part(got.imag(), expected.imag());
}

template <class T>
void check_complex() {
    const std::vector<T> parts = hard_parts<T>();
    std::vector<kernels::ComplexCase<T>> cases;
    for (std::size_t function = 0; function < complex_rows.size(); ++function) {
        for (const T x : parts) {
            for (const T y : parts) {
                if (complex_rows[function].by_parts || (std::isnormal(x) && std::isnormal(y))) {
                    cases.push_back({static_cast<int>(function), {x, y}, {}});
                }
            }
        }
    }
    auto buffer = must(device().upload(cases));
    must(run<kernels::apply_complex<T>>(device(), Threads{cases.size()}, buffer));
    int reported = -1;
    for (const auto& [function, z, result] : contents(buffer)) {
        const ComplexRow& row = complex_rows[static_cast<std::size_t>(function)];
        const std::complex<T> expected(kernels::complex_function<long double>(function, z));
        if (function != reported && !is_close(z, result, expected, row)) {
            reported = function;
            FAIL_CHECK(std::string(row.expression), " at ", z, " is ", result, ", not ", expected);
        }
    }
    CHECK(reported == -1);
}

TEST_CASE("math: <complex> in float, at every size and at the special values") {
    check_complex<float>();
}

TEST_CASE("math: <complex> in double, at every size and at the special values") {
    check_complex<double>();
}

} // namespace
} // namespace conformance
