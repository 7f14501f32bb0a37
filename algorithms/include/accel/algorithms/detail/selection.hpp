// Which kernel serves a call: a prebuilt one if any computes the same bits, else the user's own.
#pragma once

#include <accel/algorithms/detail/prebuilt.hpp>
#include <accel/detail/captures.hpp>

#include <functional>

namespace accel::detail::algorithms {

template <class T>
concept PrebuiltType =
    OneOf<T, int, unsigned, long, unsigned long, long long, unsigned long long, float, double>;

/// This is accel's own form of a standard operator, and any other operator itself.
template <class Op, class T>
using Named = std::conditional_t<
    OneOf<Op, std::plus<>, std::plus<T>>, Plus,
    std::conditional_t<
        OneOf<Op, std::minus<>, std::minus<T>>, Minus,
        std::conditional_t<OneOf<Op, std::multiplies<>, std::multiplies<T>>, Multiplies, Op>>>;

template <class T, class Op, class... Prebuilt>
struct Selection {
    using Value = T;
    using Operator = Crossing<Op>;
};

template <PrebuiltType T, class Op, class... Prebuilt>
    requires OneOf<Named<Op, T>, Prebuilt...>
struct Selection<T, Op, Prebuilt...> {
    using Unsigned = std::conditional_t<sizeof(T) == 4, u32, u64>;
    using Integer = std::conditional_t<std::is_signed_v<T> && OneOf<Op, Min, Max>,
                                       std::make_signed_t<Unsigned>, Unsigned>;
    using Value = std::conditional_t<std::integral<T>, Integer, T>;
    using Operator = Named<Op, T>;
};

template <class T, class Op, class S = Selection<T, Op, Plus, Min, Max>>
using ReduceFor = Reduce<typename S::Value, typename S::Operator>;

template <class T, class Op, class S = Selection<T, Op, Plus>>
using ScanFor = Scan<typename S::Value, typename S::Operator>;

template <class Op, class Out, class A, class B,
          class S = Selection<Out, Op, Plus, Minus, Multiplies>, class T = typename S::Value>
using TransformFor = std::conditional_t<std::same_as<Out, A> && std::same_as<Out, B>,
                                        Transform<typename S::Operator, T, T, T>,
                                        Transform<Crossing<Op>, Out, A, B>>;

/// Returns a value or an operator in the form that the selected kernel takes.
template <class To, class From>
decltype(auto) as(const From& from) {
    if constexpr (std::same_as<To, Crossing<From>>) {
        return (from);
    } else if constexpr (std::integral<To>) {
        return static_cast<To>(from);
    } else {
        return To{};
    }
}

} // namespace accel::detail::algorithms
