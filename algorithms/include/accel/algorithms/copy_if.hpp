// Keeping some elements, in their order. It needs a file of accel_add_sources.
#pragma once

#include <accel/algorithms/detail/compaction.hpp>
#include <accel/algorithms/detail/dispatch.hpp>

namespace accel {

/// Copies the elements for which `keep` is true to the start of `out`, and writes their number to
/// the one element of `count`. `out` is as long as `in`, and may be `in`. Its rest stays as it is.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::OutputFor<In> Out, detail::algorithms::Output Count, class Keep>
    requires(std::integral<detail::ValueOf<Count>> && sizeof(detail::ValueOf<Count>) == 8)
Result<> copy_if(const Where& where, In&& in, Out&& out, Count&& count, const Keep& keep) {
    using namespace detail::algorithms;
    using Kernel = Compaction<ValueOf<In>, detail::Crossing<Keep>>;
    ACCEL_TRY(check_output(where, "copy_if", in, out));
    ACCEL_TRY(check_length(where, "copy_if", "count", count.size(), 1));
    ACCEL_TRY(check_apart(where, "copy_if", "the count and the output", count, out));
    if (in.empty()) {
        return fill_on(where, count, 0);
    }
    const u64 tiles = divide_up(in.size(), Kernel::tile);
    return in_order(where, [&](const Stream& stream) -> Result<> {
        const u64 words = tiles == 1 ? 0 : TileStates<u64>::words_for(tiles);
        ACCEL_TRY(auto states, stream.allocate<u64>(words));
        return submit<Kernel::copy_if, detail::Origin<Keep, Kernel::threads>>(
            stream, shape_of<Kernel>(style_for(stream), Grid{tiles}), in, in.size(), out, count,
            states, keep);
    });
}

/// As above, but it waits and returns the number.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::OutputFor<In> Out, class Keep>
Result<std::size_t> copy_if(const Where& where, In&& in, Out&& out, const Keep& keep) {
    return detail::algorithms::fetch_result<std::size_t>(
        where, [&](auto& count) { return accel::copy_if(where, in, out, count, keep); });
}

} // namespace accel
