// The algorithms over Buffers and Views.
//
// Given a Device, a call returns when it is done. Given a Stream, it only enqueues. Inputs and
// outputs have equal lengths; an output is either the same range as an input or apart from it.
// The operator of a reduce or a scan must be associative; it need not commute or have an identity.
#pragma once

#include <accel/algorithms/detail/dispatch.hpp>
#include <accel/algorithms/detail/lengths.hpp>
#include <accel/algorithms/detail/selection.hpp>

namespace accel {

/// out[i] = op(in[i]).
template <detail::algorithms::Place Where, detail::algorithms::Range In,
          detail::algorithms::Output Out, class Op>
Result<> transform(const Where& where, In&& in, Out&& out, const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "transform", "output", out.size(), in.size()));
    using Kernel = Transform<Op, ValueOf<Out>, ValueOf<In>>;
    return run_transform<Kernel>(where, style_for(where), op, out, in);
}

/// out[i] = op(a[i], b[i]).
template <detail::algorithms::Place Where, detail::algorithms::Range A, detail::algorithms::Range B,
          detail::algorithms::Output Out, class Op>
Result<> transform(const Where& where, A&& a, B&& b, Out&& out, const Op& op) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "transform", "second input", b.size(), a.size()));
    ACCEL_TRY(check_length(where, "transform", "output", out.size(), a.size()));
    using Kernel = TransformFor<Op, ValueOf<Out>, ValueOf<A>, ValueOf<B>>;
    return run_transform<Kernel>(where, style_for(where), as<typename Kernel::Operator>(op), out, a,
                                 b);
}

/// Writes `initial` and the elements, combined in that order, to the one element of `out`. The
/// same input on the same device gives the same bits.
template <detail::algorithms::Place Where, detail::algorithms::Range In,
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

/// As above, but returns the result.
template <detail::algorithms::Range In, class Op = Plus>
Result<detail::algorithms::ValueOf<In>> reduce(const Device& device, In&& in,
                                               const detail::algorithms::ValueOf<In>& initial = {},
                                               const Op& op = {}) {
    using T = detail::algorithms::ValueOf<In>;
    ACCEL_TRY(auto out, device.allocate<T>(1, uninitialized, Memory::pinned));
    ACCEL_TRY(accel::reduce(device, in, out, initial, op));
    T result{};
    ACCEL_TRY(accel::copy(out, std::span(&result, 1)));
    return result;
}

/// out[i] = in[0], ..., in[i] combined.
template <detail::algorithms::Place Where, detail::algorithms::Range In,
          detail::algorithms::OutputFor<In> Out, class Op = Plus>
Result<> inclusive_scan(const Where& where, In&& in, Out&& out, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "inclusive_scan", "output", out.size(), in.size()));
    using Kernel = ScanFor<ValueOf<In>, Op>;
    return run_scan<Kernel>(where, style_for(where), in, out, {},
                            as<typename Kernel::Operator>(op));
}

/// out[i] = initial, in[0], ..., in[i - 1] combined.
template <detail::algorithms::Place Where, detail::algorithms::Range In,
          detail::algorithms::OutputFor<In> Out, class Op = Plus>
Result<> exclusive_scan(const Where& where, In&& in, Out&& out,
                        const detail::algorithms::ValueOf<In>& initial = {}, const Op& op = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "exclusive_scan", "output", out.size(), in.size()));
    using Kernel = ScanFor<ValueOf<In>, Op>;
    return run_scan<Kernel>(where, style_for(where), in, out,
                            {as<typename Kernel::Value>(initial), true},
                            as<typename Kernel::Operator>(op));
}

} // namespace accel
