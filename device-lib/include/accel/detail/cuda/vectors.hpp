// float4 and its kin, laid out as CUDA's, with HIP's operators.
#pragma once

#include <accel/detail/target.hpp>

#include <type_traits>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::dialect {

template <class V>
concept BuiltInVector = requires { typename V::IsBuiltInVector; };

template <class V>
inline constexpr std::size_t length_of = sizeof(V) / sizeof(V::x);

/// Calls `visit` with each member of `left` and the same of `right`, which may be one number.
template <class L, class R, class Visit>
constexpr L& zip(L& left, const R& right, Visit visit) {
#define ACCEL_DETAIL_MEMBER(member)                                                                \
    if constexpr (requires { left.member, right.member; }) {                                       \
        visit(left.member, right.member);                                                          \
    } else if constexpr (requires { left.member; }) {                                              \
        visit(left.member, static_cast<decltype(L::x)>(right));                                    \
    }
    ACCEL_DETAIL_MEMBER(x);
    ACCEL_DETAIL_MEMBER(y);
    ACCEL_DETAIL_MEMBER(z);
    ACCEL_DETAIL_MEMBER(w);
#undef ACCEL_DETAIL_MEMBER
    return left;
}

} // namespace accel::detail::dialect

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_VECTOR(name, alignment, ...)                                                  \
    struct alignas(alignment) name {                                                               \
        using IsBuiltInVector = void;                                                              \
        __VA_ARGS__;                                                                               \
    };
#define ACCEL_DETAIL_VECTORS(name, T)                                                              \
    ACCEL_DETAIL_VECTOR(name##1, sizeof(T), T x)                                                   \
    ACCEL_DETAIL_VECTOR(name##2, 2 * sizeof(T), T x, y)                                            \
    ACCEL_DETAIL_VECTOR(name##3, sizeof(T), T x, y, z)                                             \
    ACCEL_DETAIL_VECTOR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x, y, z, w)                 \
    constexpr name##1 make_##name##1(T x) { return {x}; }                                          \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                  \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                          \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

ACCEL_DETAIL_VECTORS(char, signed char)
ACCEL_DETAIL_VECTORS(uchar, unsigned char)
ACCEL_DETAIL_VECTORS(short, short)
ACCEL_DETAIL_VECTORS(ushort, unsigned short)
ACCEL_DETAIL_VECTORS(int, int)
ACCEL_DETAIL_VECTORS(uint, unsigned)
ACCEL_DETAIL_VECTORS(long, long)
ACCEL_DETAIL_VECTORS(ulong, unsigned long)
ACCEL_DETAIL_VECTORS(longlong, long long)
ACCEL_DETAIL_VECTORS(ulonglong, unsigned long long)
ACCEL_DETAIL_VECTORS(float, float)
ACCEL_DETAIL_VECTORS(double, double)

// These are templates, so that a CUDA program's own operators are preferred.
#define ACCEL_DETAIL_OPERATOR(op)                                                                  \
    template <::accel::detail::dialect::BuiltInVector V, class R>                                  \
        requires std::is_same_v<V, R> || std::is_arithmetic_v<R>                                   \
    constexpr V& operator op##=(V & left, R right) {                                               \
        return ::accel::detail::dialect::zip(                                                      \
            left, right, [](auto& a, auto b) { a = static_cast<decltype(b)>(a op b); });           \
    }                                                                                              \
    template <::accel::detail::dialect::BuiltInVector V, class R>                                  \
        requires std::is_same_v<V, R> || std::is_arithmetic_v<R>                                   \
    constexpr V operator op(V left, R right) {                                                     \
        return operator op##= <V, R>(left, right);                                                 \
    }                                                                                              \
    template <class S, ::accel::detail::dialect::BuiltInVector V>                                  \
        requires std::is_arithmetic_v<S>                                                           \
    constexpr V operator op(S left, V right) {                                                     \
        return ::accel::detail::dialect::zip(                                                      \
            right, left, [](auto& b, auto a) { b = static_cast<decltype(a)>(a op b); });           \
    }
ACCEL_DETAIL_OPERATOR(+)
ACCEL_DETAIL_OPERATOR(-)
ACCEL_DETAIL_OPERATOR(*)
ACCEL_DETAIL_OPERATOR(/)
// NOLINTEND(bugprone-macro-parentheses)

#undef ACCEL_DETAIL_OPERATOR
#undef ACCEL_DETAIL_VECTORS
#undef ACCEL_DETAIL_VECTOR

template <accel::detail::dialect::BuiltInVector V>
constexpr V operator-(V vector) {
    return operator*= <V, int>(vector, -1);
}

template <accel::detail::dialect::BuiltInVector V>
constexpr bool operator==(V left, V right) {
    bool is_equal = true;
    accel::detail::dialect::zip(left, right, [&](auto a, auto b) { is_equal &= a == b; });
    return is_equal;
}

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
        : x(along_x), y(along_y), z(along_z) {}
    constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

ACCEL_DETAIL_END_INLINE
