// The algorithms over Buffers and Views.
//
// Given a Device, a call returns when it is done. Given a Stream, it only enqueues. Inputs and
// outputs have equal lengths; an output is either the same range as an input or apart from it.
// The operator of a reduce or a scan must be associative; it need not commute or have an identity.
//
// With Plus, Min or Max, reduce and exclusive_scan also take an initial value or an output of a
// wider number type than the elements', and then accumulate in the widest of the three.
//
// In a file of accel_add_sources an operator may be a lambda, and nothing needs a declaration. Such
// a reduce or scan may also accumulate in another type, to which it converts each element.
#pragma once

#include <accel/algorithms/detail/checks.hpp>
#include <accel/algorithms/detail/converting.hpp>
#include <accel/algorithms/detail/dispatch.hpp>
#include <accel/algorithms/detail/selection.hpp>
#include <accel/algorithms/detail/widening.hpp>

namespace accel {

/// out[i] = op(in[i]).
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Op>
Result<> transform(const Where& where, In&& in, Out&& out, const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "transform", in, out));
    using Kernel = Transform<detail::Crossing<Op>, ValueOf<Out>, ValueOf<In>>;
    return run_transform<Kernel>(where, style_for(where), op, out, in);
}

/// out[i] = op(a[i], b[i]).
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input A,
          detail::algorithms::Input B, detail::algorithms::Output Out, class Op>
Result<> transform(const Where& where, A&& a, B&& b, Out&& out, const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "transform", "second input", b.size(), a.size()));
    ACCEL_TRY(check_output(where, "transform", a, out));
    ACCEL_TRY(check_output(where, "transform", b, out));
    using Kernel = TransformFor<Op, ValueOf<Out>, ValueOf<A>, ValueOf<B>>;
    return run_transform<Kernel>(where, style_for(where), as<typename Kernel::Operator>(op), out, a,
                                 b);
}

/// Writes `initial` and the elements, combined in that order, to the one element of `out`. The
/// same input on the same device gives the same bits.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::OutputFor<In> Out, class Op = Plus>
Result<> reduce(const Where& where, In&& in, Out&& out,
                const detail::algorithms::ValueOf<In>& initial = {}, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "reduce", "output", out.size(), 1));
    if (in.empty()) {
        return fill_on(where, out, initial);
    }
    using Kernel = ReduceFor<ValueOf<In>, Op>;
    return run_reduce<Kernel>(where, style_for(where), in, out, as<typename Kernel::Value>(initial),
                              as<typename Kernel::Operator>(op));
}

/// As above, where `out` or `initial` is wider than the elements. A missing `initial` is a zero of
/// the narrowest type.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Initial = bool, class Op = Plus>
    requires detail::algorithms::Widens<detail::ValueOf<In>, detail::ValueOf<Out>, Initial, Op>
Result<> reduce(const Where& where, In&& in, Out&& out, const Initial& initial = {},
                const Op& /*op*/ = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "reduce", "output", out.size(), 1));
    using Plan = Widening<ValueOf<In>, ValueOf<Out>, Initial, Op>;
    using Operator = typename Plan::Operator;
    return reduce_in<Operator>(where, in, out, initial_as<typename Plan::Value, Operator>(initial));
}

/// Returns `initial` and the elements, combined in that order.
template <detail::algorithms::Input In, class Op = Plus>
Result<detail::algorithms::ValueOf<In>> reduce(const Device& device, In&& in,
                                               const detail::algorithms::ValueOf<In>& initial = {},
                                               const Op& op = {}) {
    using namespace detail::algorithms;
    return fetch_result<ValueOf<In>>(
        device, [&](auto& out) { return accel::reduce(device, in, out, initial, op); });
}

/// As above, where `initial` is wider than the elements. It returns a Result of that wider type.
template <detail::algorithms::Input In, class Initial, class Op = Plus>
    requires detail::algorithms::Widens<detail::ValueOf<In>, detail::ValueOf<In>, Initial, Op>
auto reduce(const Device& device, In&& in, const Initial& initial, const Op& op = {}) {
    using namespace detail::algorithms;
    using Wide = Accumulator<ValueOf<In>, Initial, Op>;
    return WideResult<Wide, ValueOf<In>>(fetch_result<Wide>(
        device, [&](auto& out) { return accel::reduce(device, in, out, initial, op); }));
}

/// As the first reduce, in the type of `out`, which is not the elements'.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Op>
    requires detail::algorithms::Converts<detail::ValueOf<In>, detail::ValueOf<Out>, Op>
Result<> reduce(const Where& where, In&& in, Out&& out, const detail::ValueOf<Out>& initial,
                const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "reduce", "output", out.size(), 1));
    return reduce_converting(where, in, out, initial, op);
}

/// Returns a total of the type of `initial`, which is a wider number or else no element at all.
template <detail::algorithms::Input In, class Initial, class Op>
    requires detail::algorithms::ConvertsForInitial<detail::ValueOf<In>, Initial, Op>
Result<Initial> reduce(const Device& device, In&& in, const Initial& initial, const Op& op) {
    using namespace detail::algorithms;
    return fetch_result<Initial>(
        device, [&](auto& out) { return reduce_converting(device, in, out, initial, op); });
}

/// out[i] = in[0], ..., in[i] combined.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::OutputFor<In> Out, class Op = Plus>
Result<> inclusive_scan(const Where& where, In&& in, Out&& out, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "inclusive_scan", in, out));
    using Kernel = ScanFor<ValueOf<In>, Op>;
    return run_scan<Kernel>(where, style_for(where), in, out, {},
                            as<typename Kernel::Operator>(op));
}

/// As above, in the type of `out`, which is not the elements'.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Op = Plus>
    requires detail::algorithms::ConvertsTo<detail::ValueOf<In>, detail::ValueOf<Out>>
Result<> inclusive_scan(const Where& where, In&& in, Out&& out, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "inclusive_scan", in, out));
    return scan_converting(where, in, out, {}, op);
}

/// out[i] = initial, in[0], ..., in[i - 1] combined.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::OutputFor<In> Out, class Op = Plus>
Result<> exclusive_scan(const Where& where, In&& in, Out&& out,
                        const detail::algorithms::ValueOf<In>& initial = {}, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "exclusive_scan", in, out));
    using Kernel = ScanFor<ValueOf<In>, Op>;
    return run_scan<Kernel>(where, style_for(where), in, out,
                            {as<typename Kernel::Value>(initial), true},
                            as<typename Kernel::Operator>(op));
}

/// As above, where `out` or `initial` is wider than the elements. A missing `initial` is a zero of
/// the narrowest type.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Initial = bool, class Op = Plus>
    requires detail::algorithms::Widens<detail::ValueOf<In>, detail::ValueOf<Out>, Initial, Op>
Result<> exclusive_scan(const Where& where, In&& in, Out&& out, const Initial& initial = {},
                        const Op& /*op*/ = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "exclusive_scan", in, out));
    using Plan = Widening<ValueOf<In>, ValueOf<Out>, Initial, Op>;
    using Operator = typename Plan::Operator;
    return exclusive_scan_in<Operator>(where, in, out,
                                       initial_as<typename Plan::Value, Operator>(initial));
}

/// As the first exclusive_scan, in the type of `out`, which is not the elements'.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Out, class Op>
    requires detail::algorithms::Converts<detail::ValueOf<In>, detail::ValueOf<Out>, Op>
Result<> exclusive_scan(const Where& where, In&& in, Out&& out, const detail::ValueOf<Out>& initial,
                        const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_output(where, "exclusive_scan", in, out));
    return scan_converting(where, in, out, {initial, true}, op);
}

} // namespace accel
