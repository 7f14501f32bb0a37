// CUDA's functions of floats beyond <math.h>, its conversions, and min and max.
#pragma once

#include <accel/math.hpp>

#include <bit>
#include <cmath>
#include <limits>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::dialect {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
using RealFor = std::conditional_t<std::is_same_v<T, float>, float, double>;

[[gnu::const]] float accel_unfused(float value) noexcept asm("accel_unfused32");
[[gnu::const]] double accel_unfused(double value) noexcept asm("accel_unfused64");

/// Keeps the compiler from fusing the operation that gave the value with one that uses it.
template <class T>
T rounded(T value) {
#if ACCEL_DETAIL_GPU
    // accel-cc removes the call once it has fused what it may.
    value = accel_unfused(value);
#elif !ACCEL_DETAIL_HAS_MARKERS
    asm("" : "+g"(value));
#endif
    return value;
}

/// For a whole number. It saturates, and gives 0 for a NaN.
template <class Integer, class Real>
Integer saturated(Real whole) {
    using Limits = std::numeric_limits<Integer>;
    constexpr Real beyond = static_cast<Real>((Limits::max() >> 1) + 1) * 2;
    return whole >= beyond                             ? Limits::max()
           : whole >= static_cast<Real>(Limits::min()) ? static_cast<Integer>(whole)
           : whole < 0                                 ? Limits::min()
                                                       : 0;
}

/// sin(pi * x + quarters * pi / 2). The reduction is exact, and so are the zeros.
template <class T>
T sin_pi(T x, int quarters) {
    const T turn = x - 2 * std::rint(x / 2);
    const T halves = std::rint(2 * turn);
    const T rest = (turn - halves / 2) * static_cast<T>(3.141592653589793);
    const int quadrant = saturated<int>(halves) + quarters;
    const T value = (quadrant & 1) != 0 ? std::cos(rest) : std::sin(rest);
    return (quadrant & 2) != 0 ? 0 - value : value;
}

} // namespace accel::detail::dialect

template <accel::detail::dialect::Number A, accel::detail::dialect::Number B>
constexpr auto min(A a, B b) {
    using T = decltype(+a + +b);
    if constexpr (std::is_floating_point_v<T>) {
        return std::fmin(static_cast<T>(a), static_cast<T>(b));
    } else {
        return static_cast<T>(b) < static_cast<T>(a) ? static_cast<T>(b) : static_cast<T>(a);
    }
}

template <accel::detail::dialect::Number A, accel::detail::dialect::Number B>
constexpr auto max(A a, B b) {
    using T = decltype(+a + +b);
    if constexpr (std::is_floating_point_v<T>) {
        return std::fmax(static_cast<T>(a), static_cast<T>(b));
    } else {
        return static_cast<T>(a) < static_cast<T>(b) ? static_cast<T>(b) : static_cast<T>(a);
    }
}

constexpr unsigned umin(unsigned a, unsigned b) { return min(a, b); }
constexpr unsigned umax(unsigned a, unsigned b) { return max(a, b); }

template <accel::detail::dialect::Number T>
auto rsqrt(T x) {
    return accel::rsqrt(static_cast<accel::detail::dialect::RealFor<T>>(x));
}

// The C library declares the names below, or its later releases do, so macros lead past those. The
// functions are templates, so that a program's own are preferred.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_UNARY(name, T, result)                                                        \
    template <class = void>                                                                        \
    T name(T x) {                                                                                  \
        return result;                                                                             \
    }
#define ACCEL_DETAIL_BOTH(name, T, sine_of, cosine_of)                                             \
    template <class = void>                                                                        \
    void name(T x, T* sine, T* cosine) {                                                           \
        *sine = sine_of(x);                                                                        \
        *cosine = cosine_of(x);                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define __expf accel_detail_expf
#define __exp10f accel_detail_exp10f
#define __logf accel_detail_logf
#define __log2f accel_detail_log2f
#define __log10f accel_detail_log10f
#define __sinf accel_detail_sinf
#define __cosf accel_detail_cosf
#define __tanf accel_detail_tanf
#define __sincosf accel_detail_sincosf
#define __powf accel_detail_powf
#define rsqrtf accel_detail_rsqrtf
#define sinpi accel_detail_sinpi
#define sinpif accel_detail_sinpif
#define cospi accel_detail_cospi
#define cospif accel_detail_cospif

ACCEL_DETAIL_UNARY(__expf, float, accel::fast::exp(x))
ACCEL_DETAIL_UNARY(__exp10f, float, accel::fast::exp2(x * 3.32192809F))
ACCEL_DETAIL_UNARY(__logf, float, accel::fast::log(x))
ACCEL_DETAIL_UNARY(__log2f, float, accel::fast::log2(x))
ACCEL_DETAIL_UNARY(__log10f, float, accel::fast::log2(x) * 0.301029996F)
ACCEL_DETAIL_UNARY(__sinf, float, accel::fast::sin(x))
ACCEL_DETAIL_UNARY(__cosf, float, accel::fast::cos(x))
ACCEL_DETAIL_UNARY(__tanf, float, accel::fast::divide(__sinf(x), __cosf(x)))
ACCEL_DETAIL_UNARY(__saturatef, float, x > 0 ? (x < 1 ? x : 1) : 0)
ACCEL_DETAIL_UNARY(__frcp_rn, float, 1 / x)
ACCEL_DETAIL_UNARY(__drcp_rn, double, 1 / x)
ACCEL_DETAIL_UNARY(__fsqrt_rn, float, std::sqrt(x))
ACCEL_DETAIL_UNARY(__dsqrt_rn, double, std::sqrt(x))
ACCEL_DETAIL_UNARY(__frsqrt_rn, float, static_cast<float>(accel::rsqrt(double{x})))
ACCEL_DETAIL_UNARY(rsqrtf, float, accel::rsqrt(x))
ACCEL_DETAIL_UNARY(rcbrtf, float, 1 / std::cbrt(x))
ACCEL_DETAIL_UNARY(rcbrt, double, 1 / std::cbrt(x))
ACCEL_DETAIL_UNARY(normcdff, float, 0.5F * std::erfc(x * -0.707106781F))
ACCEL_DETAIL_UNARY(normcdf, double, 0.5 * std::erfc(x * -0.7071067811865476))
ACCEL_DETAIL_UNARY(sinpif, float, accel::detail::dialect::sin_pi(x, 0))
ACCEL_DETAIL_UNARY(sinpi, double, accel::detail::dialect::sin_pi(x, 0))
ACCEL_DETAIL_UNARY(cospif, float, accel::detail::dialect::sin_pi(x, 1))
ACCEL_DETAIL_UNARY(cospi, double, accel::detail::dialect::sin_pi(x, 1))
ACCEL_DETAIL_BOTH(__sincosf, float, __sinf, __cosf)
ACCEL_DETAIL_BOTH(sincospif, float, sinpif, cospif)
ACCEL_DETAIL_BOTH(sincospi, double, sinpi, cospi)

#undef ACCEL_DETAIL_BOTH
#undef ACCEL_DETAIL_UNARY

inline float __powf(float x, float y) { return accel::fast::exp2(y * accel::fast::log2(x)); }
inline float __fdividef(float x, float y) { return accel::fast::divide(x, y); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return std::fma(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return std::fma(x, y, z); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_UNFUSED(name, op)                                                             \
    template <class T>                                                                             \
    T accel_detail_##name(T x, T y) {                                                              \
        using accel::detail::dialect::rounded;                                                     \
        return rounded(rounded(x) op rounded(y));                                                  \
    }                                                                                              \
    inline float __f##name##_rn(float x, float y) { return accel_detail_##name(x, y); }            \
    inline double __d##name##_rn(double x, double y) { return accel_detail_##name(x, y); }
ACCEL_DETAIL_UNFUSED(add, +)
ACCEL_DETAIL_UNFUSED(sub, -)
ACCEL_DETAIL_UNFUSED(mul, *)
ACCEL_DETAIL_UNFUSED(div, /)

#define ACCEL_DETAIL_TO_INTEGER(From, to, To, mode, round)                                         \
    inline To __##From##2##to##mode(From x) {                                                      \
        return accel::detail::dialect::saturated<To>(std::round(x));                               \
    }
#define ACCEL_DETAIL_CONVERSIONS(Real, name, Integer)                                              \
    ACCEL_DETAIL_TO_INTEGER(Real, name, Integer, _rn, rint)                                        \
    ACCEL_DETAIL_TO_INTEGER(Real, name, Integer, _rz, trunc)                                       \
    ACCEL_DETAIL_TO_INTEGER(Real, name, Integer, _ru, ceil)                                        \
    ACCEL_DETAIL_TO_INTEGER(Real, name, Integer, _rd, floor)                                       \
    inline Real __##name##2##Real##_rn(Integer x) { return static_cast<Real>(x); }
ACCEL_DETAIL_CONVERSIONS(float, int, int)
ACCEL_DETAIL_CONVERSIONS(float, uint, unsigned)
ACCEL_DETAIL_CONVERSIONS(float, ll, long long)
ACCEL_DETAIL_CONVERSIONS(float, ull, unsigned long long)
ACCEL_DETAIL_CONVERSIONS(double, int, int)
ACCEL_DETAIL_CONVERSIONS(double, uint, unsigned)
ACCEL_DETAIL_CONVERSIONS(double, ll, long long)
ACCEL_DETAIL_CONVERSIONS(double, ull, unsigned long long)
// NOLINTEND(bugprone-macro-parentheses)

#undef ACCEL_DETAIL_CONVERSIONS
#undef ACCEL_DETAIL_TO_INTEGER
#undef ACCEL_DETAIL_UNFUSED

inline float __double2float_rn(double x) { return static_cast<float>(x); }
inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
    return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}

#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_PI_F 3.141592654F
#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI 3.141592653589793

ACCEL_DETAIL_END_INLINE
