// The type in which a reduce or a scan accumulates, when its numbers are not all of one type.
#pragma once

#include <accel/algorithms/operators.hpp>

#include <cstdint>

namespace accel::detail::algorithms {

/// Totals of T are better kept in Wide. An integer is never wider than a float, whose fraction it
/// would drop. Nothing is wider than bool, for which Plus means "or".
template <class Wide, class T>
concept WiderThan =
    std::is_arithmetic_v<Wide> && std::is_arithmetic_v<T> && (sizeof(Wide) > sizeof(T)) &&
    (std::floating_point<Wide> || std::integral<T>) && !std::same_as<T, bool>;

template <class T, class Other>
using WiderOf = std::conditional_t<WiderThan<Other, T>, Other, T>;

/// The type in which Op accumulates elements of type T, given that Wide is wider. It has 32 or 64
/// bits, and it is signed if negative elements are compared.
template <class T, WiderThan<T> Wide, class Op>
using Accumulator = std::conditional_t<
    std::floating_point<Wide>, std::conditional_t<sizeof(Wide) == 4, float, double>,
    std::conditional_t<(sizeof(Wide) > 8) ||
                           (std::is_unsigned_v<Wide> && std::is_signed_v<T> && OneOf<Op, Min, Max>),
                       std::int64_t, decltype(+Wide{})>>;

/// Returns the value of To that is nearest. A NaN stays one, or becomes the integer 0.
template <class To, class From>
constexpr To saturated(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::integral<To>) {
        __extension__ using Both = std::conditional_t<std::integral<From>, __int128, From>;
        if (is_nan(value)) {
            return 0;
        }
        if (Both{value} >= static_cast<Both>(Limits::max())) {
            return Limits::max();
        }
        if (Both{value} <= static_cast<Both>(Limits::lowest())) {
            return Limits::lowest();
        }
    }
    return static_cast<To>(value);
}

/// As static_cast, but a float that is too large for an integer wraps as an integer would.
template <class To, class From>
constexpr To wrapped(From value) {
    if constexpr (std::integral<To> && std::floating_point<From>) {
        return static_cast<To>(saturated<std::int64_t>(value));
    } else {
        return static_cast<To>(value);
    }
}

/// Converts an initial value so that it has the same effect under Op. INT64_MAX must not start an
/// int's minimum as -1.
template <class To, class Op, class From>
constexpr To initial_as(From value) {
    if constexpr (OneOf<Op, Min, Max>) {
        return is_nan(value) ? identity<Op, To>() : saturated<To>(value);
    } else {
        return wrapped<To>(value);
    }
}

} // namespace accel::detail::algorithms
