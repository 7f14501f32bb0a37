// The built-in operators. Integer arithmetic wraps, signed or not, so that no order of evaluation
// can overflow where another would not.
#pragma once

#include <accel/half.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace accel {
namespace detail::algorithms {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
constexpr bool is_nan(const T& value) {
    if constexpr (std::floating_point<T>) {
        return __builtin_isnan(value);
    } else if constexpr (OneOf<T, Half, BFloat16>) {
        return __builtin_isnan(static_cast<float>(value));
    } else {
        return false;
    }
}

template <class T>
constexpr auto wrapping(const T& value) {
    if constexpr (std::integral<T>) {
        return static_cast<std::make_unsigned_t<decltype(+value)>>(value);
    } else {
        return value;
    }
}

} // namespace detail::algorithms

struct Plus {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return static_cast<T>(detail::algorithms::wrapping(a) + detail::algorithms::wrapping(b));
    }
};

struct Minus {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return static_cast<T>(detail::algorithms::wrapping(a) - detail::algorithms::wrapping(b));
    }
};

struct Multiplies {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return static_cast<T>(detail::algorithms::wrapping(a) * detail::algorithms::wrapping(b));
    }
};

/// As std::min, but a NaN is passed over: the result is one only if both operands are.
struct Min {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return b < a || detail::algorithms::is_nan(a) ? b : a;
    }
};

/// As std::max, but a NaN is passed over: the result is one only if both operands are.
struct Max {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return a < b || detail::algorithms::is_nan(a) ? b : a;
    }
};

namespace detail::algorithms {

/// Operands may be taken in any order, and identity() exists.
template <class Op, class T>
concept Commutative = std::is_arithmetic_v<T> && OneOf<Op, Plus, Min, Max>;

/// A thread may panic inside the operator, and so end in the middle of an algorithm.
template <class Op, class T>
concept MayPanic = !Commutative<Op, T>;

/// Returns the value that changes no other, except a NaN, when Op combines them.
template <class Op, class T>
    requires Commutative<Op, T>
constexpr T identity_among_numbers() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::same_as<Op, Plus>) {
        // Adding +0.0 would turn -0.0 into +0.0.
        return static_cast<T>(-0.0);
    } else if constexpr (Limits::has_infinity) {
        return std::same_as<Op, Min> ? Limits::infinity() : -Limits::infinity();
    } else {
        return std::same_as<Op, Min> ? Limits::max() : Limits::lowest();
    }
}

/// As above, but it leaves a NaN as it is too, so that the minimum of only NaNs is not infinity.
template <class Op, class T>
    requires Commutative<Op, T>
constexpr T identity() {
    if constexpr (std::floating_point<T> && OneOf<Op, Min, Max> && __FINITE_MATH_ONLY__ == 0) {
        return std::numeric_limits<T>::quiet_NaN();
    } else {
        return identity_among_numbers<Op, T>();
    }
}

} // namespace detail::algorithms
} // namespace accel
