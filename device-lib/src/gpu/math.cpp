// <cmath>, on libdevice or ocml. Each function exists for float, double and long double, which on
// a GPU is double.

// What FP_ILOGB0 and FP_ILOGBNAN are in a kernel. All of <math.h> would clash with this file.
#define _MATH_H
#include <bits/fp-logb.h>

#ifdef __NVPTX__
#define VENDOR_FLOAT(name) __nv_##name##f
#define VENDOR_DOUBLE(name) __nv_##name
#define PRIVATE
#else
#define VENDOR_FLOAT(name) __ocml_##name##_f32
#define VENDOR_DOUBLE(name) __ocml_##name##_f64
#define PRIVATE __attribute__((address_space(5)))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

/// A shape takes the function's name, its type, the vendor's function and the type of that.
#define DEFINE(shape, name)                                                                        \
    shape(name##f, float, VENDOR_FLOAT(name), float)                                               \
        shape(name, double, VENDOR_DOUBLE(name), double)                                           \
            shape(name##l, long double, VENDOR_DOUBLE(name), double)

#define UNARY(name, T, vendor, V)                                                                  \
    V vendor(V);                                                                                   \
    T name(T x) { return vendor(V(x)); }

#define BINARY(name, T, vendor, V)                                                                 \
    V vendor(V, V);                                                                                \
    T name(T x, T y) { return vendor(V(x), V(y)); }

// libdevice's hypot rounds the largest double up to infinity, however small the other side is.
#define LENGTH(name, T, vendor, V)                                                                 \
    V vendor(V, V);                                                                                \
    T name(T x, T y) {                                                                             \
        const V a = x < 0 ? -x : x;                                                                \
        const V b = y < 0 ? -y : y;                                                                \
        return a * V(0x1p-32) > b ? a : b * V(0x1p-32) > a ? b : vendor(a, b);                     \
    }

// ocml's expm1, log1p and nextafter lose the sign of a zero result.
#define KEEPS_ZERO(name, T, vendor, V)                                                             \
    V vendor(V);                                                                                   \
    T name(T x) { return x == 0 ? x : vendor(V(x)); }

#define STEP(name, T, vendor, V)                                                                   \
    V vendor(V, V);                                                                                \
    T name(T x, T y) {                                                                             \
        const V next = vendor(V(x), V(y));                                                         \
        return x == y ? y : next == 0 ? x * 0 : next;                                              \
    }

// C lets each library choose these two results, and a kernel compares them with the host's macros.
#define EXPONENT(name, T, vendor, V)                                                               \
    int vendor(V);                                                                                 \
    int name(T x) {                                                                                \
        return x == 0               ? -__INT_MAX__ - __FP_LOGB0_IS_MIN                             \
               : __builtin_isnan(x) ? (__FP_LOGBNAN_IS_MIN ? -__INT_MAX__ - 1 : __INT_MAX__)       \
                                    : vendor(V(x));                                                \
    }

#define WITH_INT(name, T, vendor, V)                                                               \
    V vendor(V, int);                                                                              \
    T name(T x, int n) { return vendor(V(x), n); }

// ocml writes a second result only to the thread's own stack.
#define SPLIT(name, T, vendor, V, Part, VendorPart)                                                \
    V vendor(V, VendorPart PRIVATE*);                                                              \
    T name(T x, Part* part) {                                                                      \
        VendorPart local;                                                                          \
        const V result = vendor(V(x), (VendorPart PRIVATE*)&local);                                \
        *part = local;                                                                             \
        return result;                                                                             \
    }
#define SPLIT_INT(name, T, vendor, V) SPLIT(name, T, vendor, V, int, int)
#define SPLIT_REAL(name, T, vendor, V) SPLIT(name, T, vendor, V, T, V)

#define QUOTIENT(name, T, vendor, V)                                                               \
    V vendor(V, V, int PRIVATE*);                                                                  \
    T name(T x, T y, int* quotient) {                                                              \
        int local;                                                                                 \
        const V result = vendor(V(x), V(y), (int PRIVATE*)&local);                                 \
        *quotient = local;                                                                         \
        return result;                                                                             \
    }

/// What is one exact instruction, or follows from the functions above.
#define DERIVED(s, T, V)                                                                           \
    T sqrt##s(T x) { return __builtin_elementwise_sqrt(V(x)); }                                    \
    T fma##s(T x, T y, T z) { return __builtin_elementwise_fma(V(x), V(y), V(z)); }                \
    long lrint##s(T x) { return static_cast<long>(rint##s(x)); }                                   \
    long long llrint##s(T x) { return static_cast<long long>(rint##s(x)); }                        \
    long lround##s(T x) { return static_cast<long>(round##s(x)); }                                 \
    long long llround##s(T x) { return static_cast<long long>(round##s(x)); }                      \
    T nan##s(const char*) { return __builtin_nan##s(""); }                                         \
    T scalbln##s(T x, long n) {                                                                    \
        return scalbn##s(x, static_cast<int>(n < -9999 ? -9999 : n > 9999 ? 9999 : n));            \
    }                                                                                              \
    T nexttoward##s(T x, long double y) {                                                          \
        constexpr T far = __builtin_inf##s();                                                      \
        return nextafter##s(x, y > x ? far : y < x ? -far : static_cast<T>(y));                    \
    }                                                                                              \
    void sincos##s(T x, T* sine, T* cosine) {                                                      \
        *sine = sin##s(x);                                                                         \
        *cosine = cos##s(x);                                                                       \
    }

// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

DEFINE(UNARY, acos)
DEFINE(UNARY, acosh)
DEFINE(UNARY, asin)
DEFINE(UNARY, asinh)
DEFINE(UNARY, atan)
DEFINE(UNARY, atanh)
DEFINE(UNARY, cbrt)
DEFINE(UNARY, ceil)
DEFINE(UNARY, cos)
DEFINE(UNARY, cosh)
DEFINE(UNARY, erf)
DEFINE(UNARY, erfc)
DEFINE(UNARY, exp)
DEFINE(UNARY, exp10)
DEFINE(UNARY, exp2)
DEFINE(UNARY, fabs)
DEFINE(UNARY, floor)
DEFINE(UNARY, j0)
DEFINE(UNARY, j1)
DEFINE(UNARY, lgamma)
DEFINE(UNARY, log)
DEFINE(UNARY, log10)
DEFINE(UNARY, log2)
DEFINE(UNARY, logb)
DEFINE(UNARY, nearbyint)
DEFINE(UNARY, rint)
DEFINE(UNARY, round)
DEFINE(UNARY, sin)
DEFINE(UNARY, sinh)
DEFINE(UNARY, tan)
DEFINE(UNARY, tanh)
DEFINE(UNARY, tgamma)
DEFINE(UNARY, trunc)
DEFINE(UNARY, y0)
DEFINE(UNARY, y1)
DEFINE(BINARY, atan2)
DEFINE(BINARY, copysign)
DEFINE(BINARY, fdim)
DEFINE(BINARY, fmax)
DEFINE(BINARY, fmin)
DEFINE(BINARY, fmod)
DEFINE(LENGTH, hypot)
DEFINE(BINARY, pow)
DEFINE(BINARY, remainder)
DEFINE(KEEPS_ZERO, expm1)
DEFINE(KEEPS_ZERO, log1p)
DEFINE(STEP, nextafter)
DEFINE(EXPONENT, ilogb)
DEFINE(WITH_INT, ldexp)
DEFINE(WITH_INT, scalbn)
DEFINE(SPLIT_INT, frexp)
DEFINE(SPLIT_REAL, modf)
DEFINE(QUOTIENT, remquo)

DERIVED(f, float, float)
DERIVED(, double, double)
DERIVED(l, long double, double)

} // extern "C"
