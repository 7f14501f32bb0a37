#include "support.hpp"

#include "kernels/math.hpp"

namespace conformance {
namespace {

struct MathRow {
    const char* expression;
    double least, greatest;
    int cuda_float, cuda_double, opencl;
};

#define CONFORMANCE_ROW(expression, ...) MathRow{#expression, __VA_ARGS__},
constexpr std::array rows{CONFORMANCE_MATH(CONFORMANCE_ROW)};

template <class T>
int allowed_ulp(const MathRow& row) {
    if (machine() == Machine::cpu || machine() == Machine::stand_in) {
        // The GNU C library's known errors are within OpenCL's, or at most 4.
        return row.cuda_float == 0 ? 0 : std::max(row.opencl, 4);
    }
    if (device().info().backend == Backend::hip) {
        return row.opencl;
    }
    return sizeof(T) == sizeof(float) ? row.cuda_float : row.cuda_double;
}

/// Counts from the correctly rounded result, as the vendors do.
template <class T>
bool is_within(T got, T expected, int ulp) {
    if (std::isnan(got) || std::isnan(expected)) {
        return std::isnan(got) && std::isnan(expected);
    }
    if (got == 0 && expected == 0) {
        return std::signbit(got) == std::signbit(expected);
    }
    for (int step = 0; step < ulp && std::isfinite(got) && std::isfinite(expected); ++step) {
        got = std::nextafter(got, expected);
    }
    return got == expected;
}

bool mentions(const MathRow& row, Words parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
        return std::string_view(row.expression).find(part) != std::string_view::npos;
    });
}

/// Whether the C standard fixes the row's result. It leaves open a conversion to an integer that
/// is out of range, an integer that comes with an infinity or a NaN, and which zero is the greater.
bool is_specified(const MathRow& row, double x, double y) {
    const bool is_moderate_y = std::abs(y) <= 2;
    const bool is_moderate = std::abs(x) <= 2 && is_moderate_y;
    return (is_moderate || !mentions(row, {"lround", "lrint", "), integer"})) &&
           (y != 0 || !mentions(row, {"), integer % 8"})) &&
           (is_moderate_y || !mentions(row, {"static_cast<int>", "static_cast<long>"})) &&
           (x != 0 || y != 0 || !mentions(row, {"fmax", "fmin"}));
}

template <class T>
void check_math() {
    using Real = std::numeric_limits<T>;
    constexpr std::array edges{T{0},
                               -T{0},
                               T{1},
                               -T{1},
                               T{-2},
                               Real::denorm_min(),
                               -Real::denorm_min(),
                               Real::max(),
                               -Real::max(),
                               Real::infinity(),
                               -Real::infinity(),
                               Real::quiet_NaN()};
    std::mt19937_64 random(3);
    std::vector<kernels::MathCase<T>> cases;
    for (std::size_t function = 0; function < rows.size(); ++function) {
        const MathRow& row = rows[function];
        std::uniform_real_distribution<double> xs(row.least, row.greatest);
        std::uniform_real_distribution<double> ys(0.1, 8);
        for (u32 i = 0; i < scaled(2048, 512, 64); ++i) {
            const auto x = static_cast<T>(xs(random));
            // A multiple of 2^-16, so that sums with it are exact in every type.
            const auto y = static_cast<T>(std::round(ys(random) * 65536) / 65536);
            cases.push_back({static_cast<int>(function), x, y, 0});
        }
        for (const T x : edges) {
            for (const T y : edges) {
                if (is_specified(row, x, y)) {
                    cases.push_back({static_cast<int>(function), x, y, 0});
                }
            }
        }
    }
    auto buffer = must(device().upload(cases));
    // One block, because on the CPU blocks would race for the C library's signgam.
    must(run<kernels::apply_math<T>>(device(), Shape{Grid{1}, Block{256}}, buffer));
    int reported = -1;
    for (const auto& [function, x, y, result] : contents(buffer)) {
        const MathRow& row = rows[static_cast<std::size_t>(function)];
        const T expected =
            row.cuda_float == 0
                ? kernels::math_function(function, x, y)
                : static_cast<T>(kernels::math_function<long double>(function, x, y));
        if (function != reported) {
            const bool close = is_within(result, expected, allowed_ulp<T>(row));
            char text[200] = "";
            if (!close) {
                reported = function;
                std::snprintf(text, sizeof text, "%s at x = %a, y = %a is %a, not %a",
                              row.expression, double{x}, double{y}, double{result},
                              double{expected});
            }
            CHECK_MESSAGE(close, std::string(text));
        }
    }
}

TEST_CASE("math: <cmath> in float is within the vendor's error") { check_math<float>(); }

TEST_CASE("math: <cmath> in double is within the vendor's error") { check_math<double>(); }

TEST_CASE("math: Eigen, GLM and the special functions agree with the host") {
#ifdef CONFORMANCE_EIGEN_AND_GLM
    auto out = zeros<kernels::Geometry>(16);
    must(run<kernels::apply_geometry>(device(), Threads{16}, out));
    const auto got = contents(out);
    for (u32 i = 0; i < 16; ++i) {
        const kernels::Geometry expected = kernels::geometry(i / 16.0);
        CHECK(got[i].eigen == doctest::Approx(expected.eigen).epsilon(1e-12));
        CHECK(got[i].glm == doctest::Approx(expected.glm).epsilon(1e-5));
        CHECK(got[i].special == doctest::Approx(expected.special).epsilon(1e-12));
    }
#else
    skipped(true, "Eigen and GLM are not both installed: libeigen3-dev and libglm-dev");
#endif
}

} // namespace
} // namespace conformance
