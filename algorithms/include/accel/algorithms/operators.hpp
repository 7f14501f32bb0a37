// The built-in operators. Integer arithmetic wraps, signed or not, so that no order of evaluation
// can overflow where another would not.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

namespace accel {
namespace detail::algorithms {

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

/// As std::min.
struct Min {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return b < a ? b : a;
    }
};

/// As std::max.
struct Max {
    template <class T>
    constexpr T operator()(const T& a, const T& b) const {
        return a < b ? b : a;
    }
};

namespace detail::algorithms {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

/// Operands may be taken in any order, and identity() exists.
template <class Op, class T>
concept Commutative = std::is_arithmetic_v<T> && OneOf<Op, Plus, Min, Max>;

template <class Op, class T>
    requires Commutative<Op, T>
constexpr T identity() {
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

} // namespace detail::algorithms
} // namespace accel
