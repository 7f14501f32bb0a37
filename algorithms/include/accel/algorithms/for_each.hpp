// Loops whose body is a lambda. <accel/parallel.hpp> says what one may capture.
//
// A lambda's indices may have any integer types, and a launch with an index that does not fit is
// refused. A generic lambda gets a std::size_t for a count, and a std::int64_t for each axis of a
// Box. `for_each<"name">(...)` gives the kernel the name that errors and profilers show.
#pragma once

#include <accel/algorithms/detail/box.hpp>
#include <accel/algorithms/detail/reduce_calls.hpp>

namespace accel {

/// The points of 1 to 6 axes, of which the last varies fastest. An axis is a Range or a count.
template <std::size_t N>
class Box {
    static_assert(N >= 1 && N <= 6, "a Box has 1 to 6 axes");

public:
    template <detail::RangeOrInteger... Axes>
        requires(sizeof...(Axes) == N)
    constexpr explicit(N == 1) Box(Axes... axes) : state_{{as_range(axes)...}} {
        std::uint32_t bit = 1;
        ((state_.counts |= std::integral<Axes> ? bit : 0, bit *= 2), ...);
    }

private:
    friend detail::Access;

    static constexpr Range as_range(Range range) { return range; }
    static constexpr Range as_range(detail::Count count) { return {0, count.value}; }

    detail::algorithms::BoxAxes<N> state_;
};

template <class... Axes>
Box(Axes...) -> Box<sizeof...(Axes)>;

/// Calls f(0), ..., f(count - 1), in any order and many at once.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where, class F>
Result<> for_each(const Where& where, detail::Count count, const F& f) {
    using namespace detail::algorithms;
    using Indices = IndicesOf<F, std::size_t, 1>;
    ACCEL_TRY(check_count<Indices>(where, "for_each", count.value));
    return submit<OverCount<Indices, detail::Crossing<F>>::for_each, detail::Origin<F, 0, Label>>(
        where, Threads{count}, f);
}

/// Calls f(i0, ..., iN) for each point of the box.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where, std::size_t N, class F>
Result<> for_each(const Where& where, const Box<N>& box, const F& f) {
    using namespace detail::algorithms;
    return launch_box<IndicesOf<F, std::int64_t, N>, Label>(where, detail::Access::state(box), f);
}

/// Calls f() in each thread of the shape. As in a named kernel, it finds its place with index() and
/// the like, and can use barriers, shared memory and the block algorithms.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where, class F>
Result<> for_each(const Where& where, const Shape& shape, const F& f) {
    using namespace detail::algorithms;
    return submit<OverShape<IndicesOf<F, int, 0>, detail::Crossing<F>>::for_each,
                  detail::Origin<F, 0, Label>>(where, shape, f);
}

/// Writes `initial`, f(0), ..., f(count - 1), combined in that order, to the one element of `out`.
/// The operator must be associative. The same call on the same device gives the same bits.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where,
          detail::algorithms::Output Out, class Op, class F>
Result<> transform_reduce(const Where& where, detail::Count count, Out&& out,
                          const detail::ValueOf<Out>& initial, const Op& op, const F& f) {
    using namespace detail::algorithms;
    return reduce_box<IndicesOf<F, std::size_t, 1>, Label>(
        where, BoxAxes<1>{{Range{0, count.value}}, 1}, out, initial, op, f);
}

/// The same over the points of a box, in their order.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where, std::size_t N,
          detail::algorithms::Output Out, class Op, class F>
Result<> transform_reduce(const Where& where, const Box<N>& box, Out&& out,
                          const detail::ValueOf<Out>& initial, const Op& op, const F& f) {
    using namespace detail::algorithms;
    return reduce_box<IndicesOf<F, std::int64_t, N>, Label>(where, detail::Access::state(box), out,
                                                            initial, op, f);
}

/// Either of those, which waits and returns the total. That has the type of `initial`.
template <detail::Name Label = "", detail::algorithms::DeviceOrStream Where, class Points, class T,
          class Op, class F>
Result<T> transform_reduce(const Where& where, const Points& points, const T& initial, const Op& op,
                           const F& f) {
    return detail::algorithms::fetch_result<T>(where, [&](auto& out) {
        return accel::transform_reduce<Label>(where, points, out, initial, op, f);
    });
}

} // namespace accel
