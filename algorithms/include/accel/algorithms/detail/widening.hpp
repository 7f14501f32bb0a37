// A reduce or an exclusive scan whose initial value or output is wider than its elements.
#pragma once

#include <accel/algorithms/detail/dispatch.hpp>
#include <accel/algorithms/detail/selection.hpp>

namespace accel::detail::algorithms {

/// The type in which a call's elements, output and initial value accumulate.
template <class T, class Out, class Initial, class Op>
using AccumulatorFor = Accumulator<T, WiderOf<WiderOf<T, Out>, Initial>, Op>;

/// The output or the initial value is wider than the elements, and the operator is built in.
template <class T, class Out, class Initial, class Op>
concept Widens = std::is_arithmetic_v<Initial> && (std::same_as<Out, T> || WiderThan<Out, T>) &&
                 WiderThan<WiderOf<WiderOf<T, Out>, Initial>, T> && (sizeof(Out) <= 8) &&
                 OneOf<Named<Op, AccumulatorFor<T, Out, Initial, Op>>, Plus, Min, Max>;

/// How a call that widens is carried out.
template <class T, class Out, class Initial, class Op>
struct Widening {
    using Wide = AccumulatorFor<T, Out, Initial, Op>;
    using Operator = Named<Op, Wide>;
    /// If the results go back into T, only a floating-point sum gains from a wider type.
    using Value =
        std::conditional_t<std::same_as<Out, T> &&
                               !(std::same_as<Operator, Plus> && std::floating_point<Wide>) &&
                               (PrebuiltType<T> || std::same_as<Operator, Op>),
                           T, Wide>;
};

/// What reduce returns when it widens: a Result<Wide>, which also converts to a Result of the
/// elements' type, as the number itself would.
template <class Wide, class T>
class [[nodiscard]] WideResult : public Result<Wide> {
public:
    explicit WideResult(Result<Wide> result) : Result<Wide>(std::move(result)) {}

    operator Result<T>() const {
        if (this->has_error()) {
            return this->assume_error();
        }
        return wrapped<T>(this->assume_value());
    }
};

template <class Where, class In, class Out>
Result<> run_convert(const Where& where, In& in, Out& out) {
    return submit<convert_numbers>(where, Threads{in.size()}, in, number_type<ValueOf<In>>, out,
                                   number_type<ValueOf<Out>>);
}

/// Reduces in the type of `initial`, which need not be that of either range.
template <class Op, class Where, class In, class Out, class Value>
Result<> reduce_in(const Where& where, In& in, Out& out, Value initial);

/// Copies the input into the type of `initial`, and reduces that.
template <class Op, class Where, class In, class Out, class Value>
Result<> reduce_converted(const Where& where, In& in, Out& out, Value initial) {
    ACCEL_TRY(auto converted, where.template allocate<Value>(in.size(), uninitialized));
    ACCEL_TRY(run_convert(where, in, converted));
    return reduce_in<Op>(where, converted, out, initial);
}

/// Reduces in Part, which loses nothing and has a fast kernel, and then applies `initial`.
template <class Op, class Part, class Where, class In, class Out, class Value>
Result<> reduce_through(const Where& where, In& in, Out& out, Value initial) {
    ACCEL_TRY(auto part, where.template allocate<Part>(1, uninitialized));
    // The identity of Min and Max is a NaN, which kernels built with -ffast-math would not pass
    // over.
    const Part start = is_nan(initial) ? identity<Op, Part>() : identity_among_numbers<Op, Part>();
    ACCEL_TRY(reduce_in<Op>(where, in, part, start));
    return reduce_converted<Op>(where, part, out, initial);
}

template <class Op, class Where, class In, class Out, class Value>
Result<> reduce_in(const Where& where, In& in, Out& out, Value initial) {
    using T = ValueOf<In>;
    using Kernel = ReduceFor<Value, Op>;
    if (in.empty()) {
        return fill_on(where, out, wrapped<ValueOf<Out>>(initial));
    }
    if constexpr (!std::same_as<ValueOf<Out>, Value>) {
        ACCEL_TRY(auto total, where.template allocate<Value>(1, uninitialized));
        ACCEL_TRY(reduce_in<Op>(where, in, total, initial));
        return run_convert(where, total, out);
    } else if constexpr (std::same_as<T, Value>) {
        return run_reduce<Kernel>(where, style_for(where), in, out,
                                  as<typename Kernel::Value>(initial), Op{});
    } else if constexpr (!PrebuiltType<T>) {
        return reduce_converted<Op>(where, in, out, initial);
    } else if constexpr (!std::same_as<Op, Plus>) {
        return reduce_through<Op, T>(where, in, out, initial);
    } else if constexpr (std::integral<T> && std::floating_point<Value>) {
        // The sum of this many 32-bit integers cannot overflow 64 bits.
        return in.size() <= u64{1} << 31 ? reduce_through<Op, std::int64_t>(where, in, out, initial)
                                         : reduce_converted<Op>(where, in, out, initial);
    } else {
        using Integer = std::conditional_t<std::is_signed_v<T>, std::int32_t, u32>;
        using First =
            WideSum<typename Kernel::Value, std::conditional_t<std::integral<T>, Integer, float>>;
        return run_reduce<First, Kernel>(where, style_for(where), in, out,
                                         as<typename Kernel::Value>(initial), Op{});
    }
}

/// Scans in the type of `initial`, which need not be that of either range.
template <class Op, class Where, class In, class Out, class Value>
Result<> exclusive_scan_in(const Where& where, In& in, Out& out, Value initial) {
    if constexpr (!std::same_as<ValueOf<Out>, Value>) {
        ACCEL_TRY(auto results, where.template allocate<Value>(in.size(), uninitialized));
        ACCEL_TRY(exclusive_scan_in<Op>(where, in, results, initial));
        return run_convert(where, results, out);
    } else if constexpr (!std::same_as<ValueOf<In>, Value>) {
        ACCEL_TRY(run_convert(where, in, out));
        return exclusive_scan_in<Op>(where, out, out, initial);
    } else {
        using Kernel = ScanFor<Value, Op>;
        return run_scan<Kernel>(where, style_for(where), in, out,
                                {as<typename Kernel::Value>(initial), true}, Op{});
    }
}

} // namespace accel::detail::algorithms
