// How a lambda gets its indices, in whichever integer types it takes.
#pragma once

#include <accel/algorithms/detail/checks.hpp>
#include <accel/algorithms/detail/tile.hpp>
#include <accel/view_nd.hpp>

#include <array>

namespace accel::detail::algorithms {

template <class... Index>
struct IndexTypes {
    /// The greatest and the least value that each can have.
    static constexpr std::array<std::int64_t, sizeof...(Index)> highest{
        static_cast<std::int64_t>(std::min<u64>(std::numeric_limits<Index>::max(), INT64_MAX))...};
    static constexpr std::array<std::int64_t, sizeof...(Index)> lowest{
        std::numeric_limits<Index>::min()...};

    template <class F, class... Values>
    [[gnu::always_inline]] static decltype(auto) call(const F& f, Values... values) {
        ACCEL_DETAIL_INLINED return f(static_cast<Index>(values)...);
    }
};

template <class Result, class Closure, bool NoExcept, class... Parameters>
    requires(std::integral<std::remove_cvref_t<Parameters>> && ...)
IndexTypes<std::remove_cvref_t<Parameters>...> parameters_of(Result (Closure::*)(Parameters...)
                                                                 const noexcept(NoExcept));

template <class T, std::size_t>
using Repeated = T;

/// Those of the function's parameters, or else N times Default, as for a generic lambda.
template <class F, class Default, std::size_t N>
consteval auto index_types() {
    static_assert(std::is_class_v<F>, "a function's address means nothing in a kernel: pass a "
                                      "lambda that calls the function");
    static_assert(std::is_copy_constructible_v<F>,
                  "this lambda owns something that cannot be copied, such as a Buffer: capture a "
                  "View of it");
    return []<std::size_t... A>(std::index_sequence<A...>) {
        static_assert(std::is_invocable_v<const F&, Repeated<Default, A>...>,
                      "this lambda must take one index for each axis, and must not be mutable");
        if constexpr (requires {
                          requires decltype(parameters_of(&F::operator()))::lowest.size() == N;
                      }) {
            return decltype(parameters_of(&F::operator())){};
        } else {
            return IndexTypes<Repeated<Default, A>...>{};
        }
    }(std::make_index_sequence<N>());
}

template <class F, class Default, std::size_t N>
using IndicesOf = decltype(index_types<F, Default, N>());

/// Returns how many points a box has. It refuses a negative count, and an index that its parameter
/// cannot hold. `counts` has a bit for each axis that was given as one.
Result<u64> count_points(const DeviceInfo& device, const char* algorithm,
                         std::span<const Range> axes, u32 counts, const std::int64_t* lowest,
                         const std::int64_t* highest);

template <class Indices, class Where>
Result<> check_count(const Where& where, const char* algorithm, u64 count) {
    if (count > static_cast<u64>(Indices::highest[0])) [[unlikely]] {
        const Range axis{0, count};
        ACCEL_TRY(count_points(info_of(where), algorithm, {&axis, 1}, 1, Indices::lowest.data(),
                               Indices::highest.data()));
    }
    return success();
}

/// The first N axes of a box, as one that counts their points in order.
template <std::size_t N>
struct FlatAxes {
    std::int64_t begin[N];
    u64 extent[N];

    explicit FlatAxes(const Range* axes) {
        for (std::size_t axis = 0; axis < N; ++axis) {
            begin[axis] = axes[axis].begin;
            extent[axis] = static_cast<u64>(axes[axis].end) - static_cast<u64>(axes[axis].begin);
        }
    }

    /// Calls `f` with the indices of that point, and then `later`.
    template <class Indices, std::size_t Left = N, class F, class... Later>
    [[gnu::always_inline]] decltype(auto) call(const F& f, u64 point, Later... later) const {
        if constexpr (Left == 1) {
            return Indices::call(f, begin[0] + static_cast<std::int64_t>(point), later...);
        } else {
            const auto along = static_cast<std::int64_t>(point % extent[Left - 1]);
            return call<Indices, Left - 1>(f, point / extent[Left - 1], begin[Left - 1] + along,
                                           later...);
        }
    }
};

} // namespace accel::detail::algorithms
