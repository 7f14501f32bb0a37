// A reduce or a scan, with any operator, whose totals have another type than its elements.
#pragma once

#include <accel/algorithms/detail/reduce_calls.hpp>
#include <accel/algorithms/detail/widening.hpp>

namespace accel::detail::algorithms {

template <class T, class Total>
concept ConvertsTo = !std::same_as<T, Total> && std::constructible_from<Total, const T&>;

/// widening.hpp has the calls with a built-in operator and a wider number.
template <class T, class Total, class Op>
concept Converts = ConvertsTo<T, Total> && !Widens<T, Total, Total, Op>;

/// Where the operator is declared for the elements, `initial` becomes one of them instead.
template <class T, class Initial, class Op>
concept ConvertsForInitial =
    Converts<T, Initial, Op> && (!std::convertible_to<Initial, T> ||
                                 (WiderThan<Initial, T> && !Declared<ReduceFor<T, Op>::reduce>));

template <class To>
struct Conversion {
    template <class From>
    To operator()(const From& from) const {
        return static_cast<To>(from);
    }
};

template <class To, class From>
struct ConvertedElement {
    View<const From> elements;
    To operator()(u64 i) const { return static_cast<To>(elements[i]); }
};

template <class Where, class In, class Out, class Op>
Result<> reduce_converting(const Where& where, In& in, Out& out, const ValueOf<Out>& initial,
                           const Op& op) {
    const ConvertedElement<ValueOf<Out>, ValueOf<In>> element{in};
    return reduce_calls<Origin<Op, block_threads>>(where, in.size(), out, initial, op, element);
}

/// Converts the elements into `out`, and scans them there.
template <class Where, class In, class Out, class Op>
Result<> scan_converting(const Where& where, In& in, Out& out, const Prefix<ValueOf<Out>>& initial,
                         const Op& op) {
    using T = ValueOf<In>;
    using Total = ValueOf<Out>;
    using Kernel = ScanFor<Total, Op>;
    const Style style = style_for(where);
    return in_order(where, [&](const Stream& stream) -> Result<> {
        if constexpr (WiderThan<Total, T> && sizeof(Total) <= 8) {
            ACCEL_TRY(run_convert(stream, in, out));
        } else {
            using Convert = Transform<Conversion<Total>, Total, T>;
            ACCEL_TRY(run_transform<Convert>(stream, style, Conversion<Total>{}, out, in));
        }
        return run_scan<Kernel>(stream, style, out, out,
                                {as<typename Kernel::Value>(initial.value), initial.exists},
                                as<typename Kernel::Operator>(op));
    });
}

} // namespace accel::detail::algorithms
