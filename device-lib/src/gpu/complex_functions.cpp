// The functions of <complex>, which libstdc++ takes from the C library. No step overflows or
// underflows unless the result does, and infinities, NaNs and the signs of zeros are those of the C
// standard's Annex G. The inverse functions follow Kahan's "Branch Cuts for Complex Elementary
// Functions".

#pragma clang diagnostic ignored "-Wc99-extensions"

namespace {

// <cmath> would take longer to compile than the rest of this file.
#define REAL_FUNCTION(name)                                                                        \
    template <class... Rest>                                                                       \
    float name(float x, Rest... rest) {                                                            \
        return __builtin_##name##f(x, rest...);                                                    \
    }                                                                                              \
    template <class... Rest>                                                                       \
    double name(double x, Rest... rest) {                                                          \
        return __builtin_##name(x, rest...);                                                       \
    }

REAL_FUNCTION(asinh)
REAL_FUNCTION(atan2)
REAL_FUNCTION(copysign)
REAL_FUNCTION(cos)
REAL_FUNCTION(cosh)
REAL_FUNCTION(exp)
REAL_FUNCTION(fabs)
REAL_FUNCTION(fma)
REAL_FUNCTION(fmax)
REAL_FUNCTION(hypot)
REAL_FUNCTION(log)
REAL_FUNCTION(log1p)
REAL_FUNCTION(sin)
REAL_FUNCTION(sinh)
REAL_FUNCTION(sqrt)
REAL_FUNCTION(tanh)

bool is_nan(auto x) { return __builtin_isnan(x); }
bool is_infinite(auto x) { return __builtin_isinf(x); }
bool is_finite(auto x) { return __builtin_isfinite(x); }

/// T is float or double. Each function takes x + iy.
template <class T>
struct Complex {
    T real;
    T imag;

    static constexpr bool is_float = sizeof(T) == sizeof(float);
    static constexpr T infinity = __builtin_inff();
    static constexpr T nan = __builtin_nanf("");
    static constexpr T ln_2 = T(0.693147180559945309417);
    static constexpr T half_pi = T(1.570796326794896619231);
    /// Adding 1 to a number this large changes nothing. It has an exact square root.
    static constexpr int large_exponent = is_float ? 26 : 56;
    static constexpr T large = T(1ULL << large_exponent);
    static constexpr T root_of_large = T(1ULL << large_exponent / 2);
    /// The largest whole x with a finite exp(x).
    static constexpr T largest_power = is_float ? 88 : 709;

    [[nodiscard]] Complex swapped() const { return {imag, real}; }

    /// The larger of the two sizes, passing over a NaN.
    static T extent(T x, T y) { return fmax(fabs(x), fabs(y)); }

    /// share * exp(x) * (a + ib), for an x whose exp alone would overflow.
    static Complex times_large_exp(T share, T x, T a, T b) {
        const T root = exp(x / 4);
        return {a * root * share * root * root * root, b * root * share * root * root * root};
    }

    static T log_of_size(T x, T y) {
        const T most = extent(x, y);
        if (most > large) {
            return log(hypot(x / 2, y / 2)) + ln_2;
        }
        if (most < 1 / large) {
            return log(hypot(x * large, y * large)) - large_exponent * ln_2;
        }
        if (most < T(0.7) || most > T(1.4)) {
            return log(hypot(x, y));
        }
        // Near the unit circle, x^2 + y^2 - 1 needs the squares' rounding errors. Each square is
        // an fma so that it cannot be fused with the sum.
        const T least = fabs(x) == most ? y : x;
        const T high = fma(most, most, T(0));
        const T low = fma(least, least, T(0));
        return log1p(high - 1 + low + fma(most, most, -high) + fma(least, least, -low)) / 2;
    }

    static Complex cexp(T x, T y) {
        if (y == 0) {
            return {exp(x), y};
        }
        if (is_infinite(x) && !is_finite(y)) {
            return x > 0 ? Complex{x, nan} : Complex{0, copysign(T(0), y)};
        }
        if (x > largest_power) {
            return times_large_exp(1, x, cos(y), sin(y));
        }
        const T size = exp(x);
        return {size * cos(y), size * sin(y)};
    }

    static Complex clog(T x, T y) { return {log_of_size(x, y), atan2(y, x)}; }

    static Complex csqrt(T x, T y) {
        if (is_infinite(y)) {
            return {infinity, y};
        }
        if (x == 0 && y == 0) {
            return {0, y};
        }
        const T most = extent(x, y);
        const T scale = most > large ? T(0.5) : most < 1 / large ? root_of_large : 1;
        const T a = x * scale * scale;
        const T larger = sqrt((fabs(a) + hypot(a, y * scale * scale)) / 2) / scale;
        const T smaller = fabs(y) / (2 * larger);
        return x < 0 ? Complex{smaller, copysign(larger, y)}
                     : Complex{larger, copysign(smaller, y)};
    }

    static Complex ccosh(T x, T y) {
        if (y == 0) {
            return {cosh(x), y * copysign(T(1), x)};
        }
        if (!is_finite(y)) {
            return {is_infinite(x) ? infinity : nan, x == 0 ? x : nan};
        }
        if (fabs(x) > largest_power) {
            return times_large_exp(T(0.5), fabs(x), cos(y), sin(y) * copysign(T(1), x));
        }
        return {cosh(x) * cos(y), sinh(x) * sin(y)};
    }

    static Complex csinh(T x, T y) {
        if (y == 0) {
            return {sinh(x), y};
        }
        if (!is_finite(y)) {
            return {x == 0 || is_infinite(x) ? x : nan, nan};
        }
        if (fabs(x) > largest_power) {
            return times_large_exp(T(0.5), fabs(x), cos(y) * copysign(T(1), x), sin(y));
        }
        return {sinh(x) * cos(y), cosh(x) * sin(y)};
    }

    static Complex ctanh(T x, T y) {
        if (y == 0) {
            return {tanh(x), y};
        }
        if (!is_finite(y)) {
            return is_infinite(x) ? Complex{copysign(T(1), x), copysign(T(0), y)}
                                  : Complex{x == 0 ? x : nan, nan};
        }
        const T cosine = cos(y);
        const T product = sin(y) * cosine;
        if (fabs(x) > large_exponent * ln_2 / 2) {
            const T decay = 2 * exp(-fabs(x));
            return {copysign(T(1), x), product * decay * decay};
        }
        const T growth = sinh(x);
        const T divisor = growth * growth + cosine * cosine;
        return {growth * cosh(x) / divisor, product / divisor};
    }

    static Complex casin(T x, T y) {
        if (extent(x, y) > large) {
            return {atan2(x, fabs(y)), copysign(log_of_size(x, y) + ln_2, y)};
        }
        const Complex below = csqrt(1 - x, -y);
        const Complex above = csqrt(1 + x, y);
        return {x == 0 ? x : atan2(x, below.real * above.real - below.imag * above.imag),
                asinh(below.real * above.imag - below.imag * above.real)};
    }

    static Complex cacos(T x, T y) {
        if (extent(x, y) > large) {
            return {atan2(fabs(y), x), copysign(log_of_size(x, y) + ln_2, -y)};
        }
        const Complex below = csqrt(1 - x, -y);
        const Complex above = csqrt(1 + x, y);
        return {x == 0 ? half_pi : 2 * atan2(below.real, above.real),
                asinh(below.imag * above.real - below.real * above.imag)};
    }

    static Complex catanh(T x, T y) {
        if (is_infinite(x) || is_infinite(y)) {
            return {copysign(T(0), x), is_nan(y) ? y : copysign(half_pi, y)};
        }
        if (is_nan(x) || is_nan(y)) {
            return {x == 0 ? x : nan, nan};
        }
        if (extent(x, y) > large) {
            const T half_size = hypot(x / 2, y / 2);
            return {x / half_size / 4 / half_size, copysign(half_pi, y)};
        }
        const T gap = 1 - fabs(x);
        const T size = gap == 0 && fabs(y) < 1 / large
                           ? (ln_2 - log(fabs(y))) / 2
                           : log1p(4 * fabs(x) / (gap * gap + y * y)) / 4;
        return {copysign(size, x), atan2(2 * y, gap * (1 + fabs(x)) - y * y) / 2};
    }

    static Complex cacosh(T x, T y) {
        const Complex angle = cacos(x, y);
        return {fabs(angle.imag), copysign(angle.real, y)};
    }

    static Complex ccos(T x, T y) { return ccosh(-y, x); }
    static Complex csin(T x, T y) { return csinh(y, x).swapped(); }
    static Complex ctan(T x, T y) { return ctanh(y, x).swapped(); }
    static Complex casinh(T x, T y) { return casin(y, x).swapped(); }
    static Complex catan(T x, T y) { return catanh(y, x).swapped(); }

    static Complex cproj(T x, T y) {
        return is_infinite(x) || is_infinite(y) ? Complex{infinity, copysign(T(0), y)}
                                                : Complex{x, y};
    }
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

/// `s` is the name's suffix, and V the type to compute in: a GPU's long double is double.
#define FUNCTION(name, s, T, V)                                                                    \
    _Complex T name##s(_Complex T z) {                                                             \
        const Complex<V> result = Complex<V>::name(V(__real__ z), V(__imag__ z));                  \
        return __builtin_complex(static_cast<T>(result.real), static_cast<T>(result.imag));        \
    }

#define DEFINE(name)                                                                               \
    FUNCTION(name, f, float, float)                                                                \
    FUNCTION(name, , double, double)                                                               \
    FUNCTION(name, l, long double, double)

#define DERIVED(s, T, V)                                                                           \
    T cabs##s(_Complex T z) { return hypot(V(__real__ z), V(__imag__ z)); }                        \
    T carg##s(_Complex T z) { return atan2(V(__imag__ z), V(__real__ z)); }                        \
    _Complex T cpow##s(_Complex T z, _Complex T power) {                                           \
        return cexp##s(static_cast<_Complex V>(power) * static_cast<_Complex V>(clog##s(z)));      \
    }

// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

DEFINE(cacos)
DEFINE(cacosh)
DEFINE(casin)
DEFINE(casinh)
DEFINE(catan)
DEFINE(catanh)
DEFINE(ccos)
DEFINE(ccosh)
DEFINE(cexp)
DEFINE(clog)
DEFINE(cproj)
DEFINE(csin)
DEFINE(csinh)
DEFINE(csqrt)
DEFINE(ctan)
DEFINE(ctanh)

DERIVED(f, float, float)
DERIVED(, double, double)
DERIVED(l, long double, double)

} // extern "C"
