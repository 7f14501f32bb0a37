// What generated kernels are made of. Each operation has one defined result for all operands, and
// that result does not depend on whether the compiler fuses a multiplication with an addition.
#pragma once

#include <accel/kernel.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace differential {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using i128 = __int128_t;
using u128 = __uint128_t;
using f32 = float;
using f64 = double;

template <class T>
inline constexpr bool is_float = std::is_floating_point_v<T>;
template <class T>
inline constexpr bool is_signed = T(-1) < T(0);
template <class T>
inline constexpr unsigned width = 8 * sizeof(T);

/// An unsigned type that holds T's bits and is not promoted to int.
template <class T>
using Bits = std::conditional_t<sizeof(T) <= 4, u32, std::conditional_t<sizeof(T) == 8, u64, u128>>;

template <class T>
inline constexpr T least = is_signed<T> ? T(Bits<T>{1} << (width<T> - 1)) : T{0};

constexpr u128 join(u64 high, u64 low) { return u128{high} << 64 | low; }

/// A statement's result: an integer extended to 128 bits, or the bits of a float.
struct Value {
    u64 high;
    u64 low;

    friend bool operator==(Value, Value) = default;
};

/// Machines differ in the sign and the payload of the NaNs that they make.
template <class T>
Bits<T> bits_of(T x) {
    return std::isnan(x) ? ~Bits<T>{0} : std::bit_cast<Bits<T>>(x);
}

template <class T>
Value value_of(T x) {
    if constexpr (is_float<T>) {
        return {0, bits_of(x)};
    } else {
        return {u64(u128(x) >> 64), u64(x)}; // NOLINT(bugprone-signed-char-misuse)
    }
}

// NOLINTBEGIN(bugprone-signed-char-misuse): i8 is a number

template <class T>
T plus(T a, T b) {
    return T(Bits<T>(a) + Bits<T>(b));
}
template <class T>
T minus(T a, T b) {
    return T(Bits<T>(a) - Bits<T>(b));
}
template <class T>
T times(T a, T b) {
    return T(Bits<T>(a) * Bits<T>(b));
}

template <class T>
bool can_divide(T a, T b) {
    return b != 0 && !(is_signed<T> && a == least<T> && b == T(-1));
}
template <class T>
T quotient(T a, T b) {
    return can_divide(a, b) ? T(a / b) : a;
}
template <class T>
T remainder(T a, T b) {
    return can_divide(a, b) ? T(a % b) : a;
}

template <class T>
T shift_left(T a, u8 count) {
    return T(Bits<T>(a) << count % width<T>);
}
template <class T>
T shift_right(T a, u8 count) {
    return T(a >> count % width<T>);
}
template <class T>
T rotate(T a, u8 count) {
    const Bits<T> bits = Bits<T>(a) & ~Bits<T>{0} >> (width<Bits<T>> - width<T>);
    return T(bits << count % width<T> | bits >> (width<T> - count % width<T>) % width<T>);
}

template <class T>
T high_product(T a, T b) {
    using Signed = std::conditional_t<sizeof(T) == 8, i128, i64>;
    using Wide = std::conditional_t<is_signed<T>, Signed, Bits<Signed>>;
    return T(Wide(a) * Wide(b) >> width<T>);
}

template <class T>
T saturating_plus(T a, T b) {
    T sum = 0;
    return !__builtin_add_overflow(a, b, &sum) ? sum : b > 0 ? T(~least<T>) : least<T>;
}

template <class T>
T count_bits(T a) {
    const Value value = value_of(a);
    const int count =
        std::popcount(value.high) + 3 * std::countl_zero(u32(a)) + std::countr_zero(value.low);
    return T(count);
}

/// A float that is out of an integer's range gives 1.
template <class To, class From>
To convert(From x) {
    if constexpr (is_float<From> && !is_float<To>) {
        constexpr From half = From(Bits<To>{1} << (width<To> - 1));
        const bool fits = is_signed<To> ? x >= -half && x < half : x > -1 && x / 2 < half;
        return fits ? To(x) : To{1};
    } else {
        return To(x);
    }
}

// NOLINTEND(bugprone-signed-char-misuse)

/// Compilers turn a + a and a / 4 into products. After this, a sum cannot be fused with those.
template <class T>
T finite(T x) {
    return std::abs(x) <= std::numeric_limits<T>::max() ? x : T(0.75);
}

/// Has half of T's digits and a moderate exponent, so that the product of two is exact.
template <class T>
T short_factor(T x) {
    constexpr int dropped = (std::numeric_limits<T>::digits + 1) / 2;
    const bool is_moderate = std::abs(x) > T(0x1p-40) && std::abs(x) < T(0x1p40);
    return is_moderate ? std::bit_cast<T>(std::bit_cast<Bits<T>>(x) >> dropped << dropped)
                       : T(-1.5);
}

/// Runs Case::compute in each thread. Its results lie next to each other.
template <class Case>
void evaluate(accel::Span<const typename Case::Input> inputs, typename Case::Shared shared,
              accel::Span<Value> results) {
    const auto mine = results.subspan(accel::index() * Case::count, Case::count);
    Case::compute(inputs[accel::index()], shared, mine.data());
}

} // namespace differential
