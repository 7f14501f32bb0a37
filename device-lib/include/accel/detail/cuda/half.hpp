// __half, __nv_bfloat16 and their pairs. Unlike accel::Half, each operation rounds to 16 bits.
#pragma once

#include <accel/detail/cuda/floats.hpp>
#include <accel/detail/cuda/vectors.hpp>
#include <accel/vector.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::dialect {

// NOLINTBEGIN(bugprone-macro-parentheses)

template <class Storage>
struct Real16 {
    Storage storage;

    Real16() = default;
    template <class T>
        requires std::is_arithmetic_v<T> || std::is_same_v<T, Storage>
    constexpr Real16(T value) : storage(value) {}
    constexpr operator float() const { return storage; }

    friend Real16 operator-(Real16 a) { return -a.storage; }
    friend constexpr float format_as(Real16 value) { return value; }
};

template <class Storage>
struct alignas(4) Pair16 {
    Real16<Storage> x, y;

    friend Pair16 operator-(Pair16 a) { return {-a.x, -a.y}; }
    friend bool operator==(Pair16 a, Pair16 b) { return a.x == b.x && a.y == b.y; }
};

// Beside another kind of number, a Real16 is a float.
#define ACCEL_DETAIL_OPERATOR(op)                                                                  \
    template <class S>                                                                             \
    Real16<S> operator op(Real16<S> a, Real16<S> b) {                                              \
        return a.storage op b.storage;                                                             \
    }                                                                                              \
    template <class S>                                                                             \
    Real16<S>& operator op##=(Real16<S>& a, std::type_identity_t<Real16<S>> b) {                   \
        return a = a op b;                                                                         \
    }                                                                                              \
    template <class S>                                                                             \
    Pair16<S> operator op(Pair16<S> a, Pair16<S> b) {                                              \
        return {a.x op b.x, a.y op b.y};                                                           \
    }                                                                                              \
    template <class S>                                                                             \
    Pair16<S>& operator op##=(Pair16<S>& a, Pair16<S> b) {                                         \
        return a = a op b;                                                                         \
    }
ACCEL_DETAIL_OPERATOR(+)
ACCEL_DETAIL_OPERATOR(-)
ACCEL_DETAIL_OPERATOR(*)
ACCEL_DETAIL_OPERATOR(/)
#undef ACCEL_DETAIL_OPERATOR

template <class S>
Real16<S> fused(Real16<S> a, Real16<S> b, Real16<S> c) {
#if ACCEL_DETAIL_GPU
    if constexpr (!is_bfloat<S>) {
        return std::bit_cast<S>(__builtin_elementwise_fma(
            std::bit_cast<_Float16>(a), std::bit_cast<_Float16>(b), std::bit_cast<_Float16>(c)));
    }
    return std::fma(float{a}, float{b}, float{c});
#else
    // A float would round the sum of Halves twice.
    using Wide = std::conditional_t<is_bfloat<S>, float, double>;
    return std::fma(Wide{a}, Wide{b}, Wide{c});
#endif
}

} // namespace accel::detail::dialect

#define ACCEL_DETAIL_ONE ::accel::detail::dialect::Real16<S>
#define ACCEL_DETAIL_TWO ::accel::detail::dialect::Pair16<S>

using __half = accel::detail::dialect::Real16<accel::Half>;
using __half2 = accel::detail::dialect::Pair16<accel::Half>;
using __nv_bfloat16 = accel::detail::dialect::Real16<accel::BFloat16>;
using __nv_bfloat162 = accel::detail::dialect::Pair16<accel::BFloat16>;
using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;

/// Each of these defines a function of one number, and one of a pair.
#define ACCEL_DETAIL_UNARY(one, two, result)                                                       \
    template <class S>                                                                             \
    ACCEL_DETAIL_ONE one(ACCEL_DETAIL_ONE value) {                                                 \
        const float x = value;                                                                     \
        return result;                                                                             \
    }                                                                                              \
    template <class S>                                                                             \
    ACCEL_DETAIL_TWO two(ACCEL_DETAIL_TWO a) {                                                     \
        return {one(a.x), one(a.y)};                                                               \
    }
#define ACCEL_DETAIL_BINARY(one, two, Result, result)                                              \
    template <class S>                                                                             \
    Result one(ACCEL_DETAIL_ONE a, ACCEL_DETAIL_ONE b) {                                           \
        return result;                                                                             \
    }                                                                                              \
    template <class S>                                                                             \
    ACCEL_DETAIL_TWO two(ACCEL_DETAIL_TWO a, ACCEL_DETAIL_TWO b) {                                 \
        return {one(a.x, b.x), one(a.y, b.y)};                                                     \
    }

ACCEL_DETAIL_UNARY(__hneg, __hneg2, -x)
ACCEL_DETAIL_UNARY(__habs, __habs2, std::fabs(x))
ACCEL_DETAIL_UNARY(hsqrt, h2sqrt, std::sqrt(x))
ACCEL_DETAIL_UNARY(hrsqrt, h2rsqrt, accel::rsqrt(x))
ACCEL_DETAIL_UNARY(hrcp, h2rcp, 1 / x)
ACCEL_DETAIL_UNARY(hexp, h2exp, std::exp(x))
ACCEL_DETAIL_UNARY(hexp2, h2exp2, std::exp2(x))
ACCEL_DETAIL_UNARY(hlog, h2log, std::log(x))
ACCEL_DETAIL_UNARY(hlog2, h2log2, std::log2(x))
ACCEL_DETAIL_UNARY(hsin, h2sin, std::sin(x))
ACCEL_DETAIL_UNARY(hcos, h2cos, std::cos(x))
ACCEL_DETAIL_UNARY(htanh, h2tanh, std::tanh(x))
ACCEL_DETAIL_UNARY(hfloor, h2floor, std::floor(x))
ACCEL_DETAIL_UNARY(hceil, h2ceil, std::ceil(x))
ACCEL_DETAIL_UNARY(htrunc, h2trunc, std::trunc(x))
ACCEL_DETAIL_UNARY(hrint, h2rint, std::rint(x))
ACCEL_DETAIL_BINARY(__hadd, __hadd2, ACCEL_DETAIL_ONE, a + b)
ACCEL_DETAIL_BINARY(__hsub, __hsub2, ACCEL_DETAIL_ONE, a - b)
ACCEL_DETAIL_BINARY(__hmul, __hmul2, ACCEL_DETAIL_ONE, a* b)
ACCEL_DETAIL_BINARY(__hmul_rn, __hmul2_rn, ACCEL_DETAIL_ONE, __fmul_rn(a, b))
ACCEL_DETAIL_BINARY(__hadd_rn, __hadd2_rn, ACCEL_DETAIL_ONE, __fadd_rn(a, b))
ACCEL_DETAIL_BINARY(__hdiv, __h2div, ACCEL_DETAIL_ONE, a / b)
ACCEL_DETAIL_BINARY(__hmin, __hmin2, ACCEL_DETAIL_ONE, std::fmin(float{a}, float{b}))
ACCEL_DETAIL_BINARY(__hmax, __hmax2, ACCEL_DETAIL_ONE, std::fmax(float{a}, float{b}))
ACCEL_DETAIL_BINARY(__heq, __heq2, bool, a == b)
ACCEL_DETAIL_BINARY(__hne, __hne2, bool, a<b || a> b)
ACCEL_DETAIL_BINARY(__hlt, __hlt2, bool, a < b)
ACCEL_DETAIL_BINARY(__hle, __hle2, bool, a <= b)
ACCEL_DETAIL_BINARY(__hgt, __hgt2, bool, a > b)
ACCEL_DETAIL_BINARY(__hge, __hge2, bool, a >= b)

template <class S>
ACCEL_DETAIL_ONE __hfma(ACCEL_DETAIL_ONE a, ACCEL_DETAIL_ONE b, ACCEL_DETAIL_ONE c) {
    return accel::detail::dialect::fused(a, b, c);
}
template <class S>
ACCEL_DETAIL_TWO __hfma2(ACCEL_DETAIL_TWO a, ACCEL_DETAIL_TWO b, ACCEL_DETAIL_TWO c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <class S>
bool __hisnan(ACCEL_DETAIL_ONE a) {
    return std::isnan(float{a});
}
template <class S>
int __hisinf(ACCEL_DETAIL_ONE a) {
    return !std::isinf(float{a}) ? 0 : a < 0 ? -1 : 1;
}
template <class S>
float __low2float(ACCEL_DETAIL_TWO a) {
    return a.x;
}
template <class S>
float __high2float(ACCEL_DETAIL_TWO a) {
    return a.y;
}
template <class S>
ACCEL_DETAIL_TWO __lowhigh2highlow(ACCEL_DETAIL_TWO a) {
    return {a.y, a.x};
}

/// The conversions, whose names spell the type.
#define ACCEL_DETAIL_CONVERSIONS(name, One, Two)                                                   \
    inline One __float2##name(float x) { return x; }                                               \
    inline One __float2##name##_rn(float x) { return x; }                                          \
    inline One __double2##name(double x) { return x; }                                             \
    inline One __int2##name##_rn(int x) { return x; }                                              \
    inline One __uint2##name##_rn(unsigned x) { return x; }                                        \
    inline float __##name##2float(One x) { return x; }                                             \
    inline int __##name##2int_rn(One x) { return __float2int_rn(x); }                              \
    inline int __##name##2int_rz(One x) { return __float2int_rz(x); }                              \
    inline short __##name##_as_short(One x) { return std::bit_cast<short>(x); }                    \
    inline unsigned short __##name##_as_ushort(One x) { return x.storage.bits; }                   \
    inline One __short_as_##name(short x) { return std::bit_cast<One>(x); }                        \
    inline One __ushort_as_##name(unsigned short x) { return std::bit_cast<One>(x); }              \
    inline Two make_##name##2(One x, One y) { return {x, y}; }                                     \
    inline Two __halves2##name##2(One x, One y) { return {x, y}; }                                 \
    inline Two __##name##2##name##2(One x) { return {x, x}; }                                      \
    inline Two __float2##name##2_rn(float x) { return {x, x}; }                                    \
    inline Two __floats2##name##2_rn(float x, float y) {                                           \
        return std::bit_cast<Two>(                                                                 \
            accel::vector_cast<decltype(One::storage)>(accel::Vector<float, 2>{x, y}));            \
    }                                                                                              \
    inline Two __float22##name##2_rn(float2 a) { return __floats2##name##2_rn(a.x, a.y); }         \
    inline float2 __##name##22float2(Two a) { return {a.x, a.y}; }                                 \
    inline One __low2##name(Two a) { return a.x; }                                                 \
    inline One __high2##name(Two a) { return a.y; }                                                \
    inline Two __low2##name##2(Two a) { return {a.x, a.x}; }                                       \
    inline Two __high2##name##2(Two a) { return {a.y, a.y}; }                                      \
    inline Two __lows2##name##2(Two a, Two b) { return {a.x, b.x}; }                               \
    inline Two __highs2##name##2(Two a, Two b) { return {a.y, b.y}; }
// NOLINTEND(bugprone-macro-parentheses)

ACCEL_DETAIL_CONVERSIONS(half, __half, __half2)
ACCEL_DETAIL_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)

#undef ACCEL_DETAIL_CONVERSIONS
#undef ACCEL_DETAIL_BINARY
#undef ACCEL_DETAIL_UNARY
#undef ACCEL_DETAIL_TWO
#undef ACCEL_DETAIL_ONE

ACCEL_DETAIL_END_INLINE
