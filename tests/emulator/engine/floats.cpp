// Floating-point arithmetic and comparisons, with the edges that a math library relies on:
// subnormals, signed zeros, NaNs and saturation.
//
// Everything is computed as double and rounded when it is written. For the basic operations on
// narrower formats that gives the correctly rounded result.
#include "wave.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace accel::testing::engine {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// One lane's sources.
struct Inputs {
    double a;
    double b;
    double c;
    std::uint32_t bits; ///< The width of the result.
    bool vcc;
};

/// A number wins over a NaN, and -0 is less than +0.
double lesser(double a, double b) {
    return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

double greater(double a, double b) { return -lesser(-a, -b); }

double unless_nan(Inputs x, double result) {
    return std::isunordered(x.a, x.b) ? not_a_number : result;
}

double median(Inputs x) {
    if (std::isunordered(x.a, x.b) || std::isnan(x.c)) {
        return lesser(lesser(x.a, x.b), x.c);
    }
    return greater(lesser(x.a, x.b), lesser(greater(x.a, x.b), x.c));
}

// Through double, a fused multiply-add of floats would round twice.
double fused(Inputs x) {
    if (x.bits == 32) {
        return std::fma(static_cast<float>(x.a), static_cast<float>(x.b), static_cast<float>(x.c));
    }
    return std::fma(x.a, x.b, x.c);
}

double fraction(Inputs x) {
    const double below_one = 1 - (x.bits == 64 ? 0x1p-53 : x.bits == 32 ? 0x1p-24 : 0x1p-11);
    return std::min(x.a - std::floor(x.a), below_one);
}

/// The hardware's transcendental unit takes and gives no 32-bit subnormals.
template <class Function>
double approximated(Inputs x, Function function) {
    const auto flushed = [&](double value) {
        return x.bits == 32 && std::fabs(value) < 0x1p-126 ? std::copysign(0.0, value) : value;
    };
    return flushed(function(flushed(x.a)));
}

double radians(double turns) { return 2 * std::numbers::pi * std::remainder(turns, 1); }

double significand_of(double value) {
    int exponent = 0;
    return std::frexp(value, &exponent);
}

double exponent_of(double value) {
    return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

// A division is v_div_scale on both operands, Newton's iteration, v_div_fmas and v_div_fixup. The
// first moves the operands away from the ends of the range, and flags a quotient that the third
// must move back.
struct DivisionLimits {
    explicit DivisionLimits(std::uint32_t bits)
        : scale(bits == 64 ? 128 : 64), large_gap(bits == 64 ? 768 : 96),
          precision(bits == 64 ? 53 : 24), least_normal(bits == 64 ? 0x1p-1022 : 0x1p-126) {}

    int scale;
    int large_gap;
    int precision;
    double least_normal;
};

struct Scaled {
    double value;
    bool flagged;
};

/// `a` is the operand to scale, `b` the denominator and `c` the numerator.
Scaled scale_for_division(Inputs x) {
    const DivisionLimits limits(x.bits);
    const double up = std::ldexp(x.a, limits.scale);
    const double down = std::ldexp(x.a, -limits.scale);
    const auto tiny = [&](double value) { return std::fabs(value) < limits.least_normal; };
    if (x.b == 0 || x.c == 0 || !std::isfinite(x.b) || !std::isfinite(x.c)) {
        return {not_a_number, false};
    }
    if (std::ilogb(x.c) - std::ilogb(x.b) >= limits.large_gap) {
        return {x.a == x.b ? up : x.a, true};
    }
    if (tiny(x.b)) {
        return {up, false};
    }
    if (tiny(1 / x.b)) {
        return tiny(x.c / x.b) ? Scaled{x.a == x.b ? down : x.a, true} : Scaled{down, false};
    }
    if (tiny(x.c / x.b)) {
        return {x.a == x.c ? up : x.a, true};
    }
    return {tiny(std::ldexp(x.c, -limits.precision)) ? up : x.a, false};
}

double finish_division(Inputs x) {
    if (!x.vcc) {
        return fused(x);
    }
    const DivisionLimits limits(x.bits);
    const int scale = std::fabs(x.c) >= 1 ? limits.scale : -limits.scale;
    if (const double result = std::ldexp(fused(x), scale);
        std::fabs(result) > limits.least_normal) {
        return result;
    }
    // Extra precision, because a subnormal result must be rounded only there.
    return static_cast<double>(std::ldexp(std::fmal(x.a, x.b, x.c), scale));
}

/// `a` is the computed quotient, `b` the denominator and `c` the numerator.
double fix_division(Inputs x) {
    if (x.b == 0 || x.c == 0 || !std::isfinite(x.b) || !std::isfinite(x.c)) {
        return x.c / x.b;
    }
    // The iteration gives a NaN where even the scaled quotient overflows.
    const double magnitude = std::isnan(x.a) ? infinity : std::fabs(x.a);
    return std::signbit(x.b) != std::signbit(x.c) ? -magnitude : magnitude;
}

/// `b` chooses one of the runs of 53 bits of 2 / pi that matter to the sine of `a`.
double reduction_segment(Inputs x) {
    static constexpr std::array<std::uint64_t, 19> two_over_pi{
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    constexpr int known_bits = 1201;
    const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(x.a) >> 52 & 0x7ff);
    const int first = 53 * (static_cast<int>(x.b) & 31) + std::max(exponent - 1077, 0);
    double segment = 0;
    for (int bit = first; bit < first + 53; ++bit) {
        const auto word = static_cast<std::size_t>(bit / 64);
        const bool is_set = bit < known_bits && (two_over_pi[word] >> (63 - bit % 64) & 1) != 0;
        segment = 2 * segment + (is_set ? 1 : 0);
    }
    return std::ldexp(segment, (exponent >= 1968 ? 128 : 0) - 53 - first);
}

template <class Function>
void apply(Wave& wave, const Step& step) {
    const Lanes lanes(wave, step.target);
    const Reals a = read_reals(wave, step.sources[0], lanes);
    const Reals b = read_reals(wave, step.sources[1], lanes);
    const Reals c = read_reals(wave, step.sources[2], lanes);
    const Lanes vcc(wave.mask(vcc_register));
    const bool clamps = step.clamp != 0 && step.target.format == Format::floating;
    Reals results;
    for (std::uint32_t lane = lanes.first; lane < lanes.end; ++lane) {
        const Inputs inputs{a[lane], b[lane], c[lane], step.target.bits, vcc.has(lane)};
        const double result = Function{}(inputs)*step.scale;
        results[lane] = clamps ? lesser(greater(result, 0), 1) : result;
    }
    write_reals(wave, step.target, lanes, results);
}

template <class Function>
constexpr Handler lanewise(Function /*function*/) {
    return apply<Function>;
}

template <class Function>
constexpr Handler transcendental(Function /*function*/) {
    return lanewise([](Inputs x) { return approximated(x, Function{}); });
}

/// The immediate has a bit for each outcome that passes: less, equal, greater, unordered.
template <bool Scalar>
void compare(Wave& wave, const Step& step) {
    const Lanes lanes(Scalar ? 1 : wave.exec());
    const Reals a = read_reals(wave, step.sources[0], lanes);
    const Reals b = read_reals(wave, step.sources[1], lanes);
    std::uint64_t passed = 0;
    lanes.each_active([&](std::uint32_t lane) {
        const int outcome = a[lane] < b[lane]    ? 0
                            : a[lane] == b[lane] ? 1
                            : a[lane] > b[lane]  ? 2
                                                 : 3;
        passed |= static_cast<std::uint64_t>(step.immediate >> outcome & 1) << lane;
    });
    write_scalar(wave, step.target, passed);
}

/// Signalling and quiet NaN are 0 and 1. Then come infinite, normal, subnormal and zero, first
/// for negative numbers and then mirrored for positive ones.
int class_of(std::uint64_t value, std::uint32_t bits) {
    const std::uint32_t fraction_bits = bits == 64 ? 52 : bits == 32 ? 23 : 10;
    const std::uint64_t magnitude = value & low_bits(bits - 1);
    const std::uint64_t infinite = low_bits(bits - 1) & ~low_bits(fraction_bits);
    if (magnitude > infinite) {
        return static_cast<int>(magnitude >> (fraction_bits - 1) & 1);
    }
    const int rank = magnitude == infinite             ? 3
                     : magnitude >> fraction_bits != 0 ? 2
                     : magnitude != 0                  ? 1
                                                       : 0;
    return value == magnitude ? 6 + rank : 5 - rank;
}

void classify(Wave& wave, const Step& step) {
    const Lanes lanes(wave.exec());
    const Words values = read(wave, step.sources[0], lanes);
    const Words classes = read(wave, step.sources[1], lanes);
    std::uint64_t passed = 0;
    lanes.each_active([&](std::uint32_t lane) {
        passed |= (classes[lane] >> class_of(values[lane], step.sources[0].bits) & 1) << lane;
    });
    write_scalar(wave, step.target, passed);
}

constexpr NamedHandler handlers[] = {
    {"float_cvt", lanewise([](Inputs x) { return x.a; })},
    {"float_add", lanewise([](Inputs x) { return x.a + x.b; })},
    {"float_sub", lanewise([](Inputs x) { return x.a - x.b; })},
    {"float_subrev", lanewise([](Inputs x) { return x.b - x.a; })},
    {"float_mul", lanewise([](Inputs x) { return x.a * x.b; })},
    {"float_fma", lanewise([](Inputs x) { return fused(x); })},
    {"float_min", lanewise([](Inputs x) { return lesser(x.a, x.b); })},
    {"float_max", lanewise([](Inputs x) { return greater(x.a, x.b); })},
    {"float_min3", lanewise([](Inputs x) { return lesser(lesser(x.a, x.b), x.c); })},
    {"float_max3", lanewise([](Inputs x) { return greater(greater(x.a, x.b), x.c); })},
    {"float_minmax", lanewise([](Inputs x) { return greater(lesser(x.a, x.b), x.c); })},
    {"float_maxmin", lanewise([](Inputs x) { return lesser(greater(x.a, x.b), x.c); })},
    {"float_minimum", lanewise([](Inputs x) { return unless_nan(x, lesser(x.a, x.b)); })},
    {"float_maximum", lanewise([](Inputs x) { return unless_nan(x, greater(x.a, x.b)); })},
    {"float_med3", lanewise([](Inputs x) { return median(x); })},
    {"float_floor", lanewise([](Inputs x) { return std::floor(x.a); })},
    {"float_ceil", lanewise([](Inputs x) { return std::ceil(x.a); })},
    {"float_trunc", lanewise([](Inputs x) { return std::trunc(x.a); })},
    {"float_rndne", lanewise([](Inputs x) { return std::nearbyint(x.a); })},
    {"float_fract", lanewise([](Inputs x) { return fraction(x); })},
    {"float_ldexp", lanewise([](Inputs x) { return std::ldexp(x.a, static_cast<int>(x.b)); })},
    {"float_frexp_mant", lanewise([](Inputs x) { return significand_of(x.a); })},
    {"float_frexp_exp", lanewise([](Inputs x) { return exponent_of(x.a); })},
    {"float_rcp", transcendental([](double x) { return 1 / x; })},
    {"float_rsq", transcendental([](double x) { return 1 / std::sqrt(x); })},
    {"float_sqrt", transcendental([](double x) { return std::sqrt(x); })},
    {"float_exp", transcendental([](double x) { return std::exp2(x); })},
    {"float_log", transcendental([](double x) { return std::log2(x); })},
    {"float_sin", lanewise([](Inputs x) { return std::sin(radians(x.a)); })},
    {"float_cos", lanewise([](Inputs x) { return std::cos(radians(x.a)); })},
    {"float_trig_preop", lanewise([](Inputs x) { return reduction_segment(x); })},
    {"float_div_scale", lanewise([](Inputs x) { return scale_for_division(x).value; })},
    {"float_div_flag",
     lanewise([](Inputs x) { return scale_for_division(x).flagged ? 1.0 : 0.0; })},
    {"float_div_fmas", lanewise([](Inputs x) { return finish_division(x); })},
    {"float_div_fixup", lanewise([](Inputs x) { return fix_division(x); })},
    {"compare", compare<false>},
    {"compare_scalars", compare<true>},
    {"classify", classify},
};

} // namespace

std::span<const NamedHandler> float_handlers() { return handlers; }

} // namespace accel::testing::engine
