// The launches and temporaries behind each algorithm.
#pragma once

#include <accel/algorithms/detail/lengths.hpp>
#include <accel/algorithms/detail/scan.hpp>
#include <accel/launch.hpp>

namespace accel::detail::algorithms {

template <class Where>
concept DeviceOrStream = OneOf<Where, Device, Stream>;

template <class M>
concept Input = detail::DeviceRange<M>;
template <class M>
using ValueOf = std::remove_const_t<detail::ElementOf<M>>;
template <class M>
concept Output = Input<M> && !std::is_const_v<detail::ElementOf<M>>;
template <class M, class In>
concept OutputFor = Output<M> && std::same_as<ValueOf<M>, ValueOf<In>>;

/// See tile.hpp.
enum class Style { cooperative, serial };

template <class Where>
Style style_for(const Where& where) {
    return info_of(where).backend == Backend::cpu ? Style::serial : Style::cooperative;
}

template <class Kernel>
constexpr u64 tile_size(Style style) {
    return style == Style::serial ? serial_tile : Kernel::tile;
}

template <class Kernel>
Shape shape_of(Style style, Grid grid) {
    return {grid, Block{style == Style::serial ? 1 : Kernel::threads}};
}

template <auto F, class Where, class Size, class... Args>
Result<> submit(const Where& where, const Size& size, Args&&... args) {
    static_assert(detail::Declared<F>,
                  "this algorithm is not prebuilt for these types and this operator: write "
                  "ACCEL_TRANSFORM(Op, Out, In...), ACCEL_REDUCE(T, Op) or ACCEL_SCAN(T, Op) in a "
                  "kernel file, and include it here");
    if constexpr (!detail::Declared<F>) {
        __builtin_unreachable();
    } else if constexpr (std::same_as<Where, Stream>) {
        return accel::launch<F>(where, size, args...);
    } else {
        return accel::run<F>(where, size, args...);
    }
}

template <class Where, class Out>
Result<> fill_on(const Where& where, Out& out, const ValueOf<Out>& value) {
    if constexpr (std::same_as<Where, Stream>) {
        return accel::fill(where, out, value);
    } else {
        return accel::fill(out, value);
    }
}

/// Returns what `compute` writes to the buffer of one element that it is given.
template <class T, class Compute>
Result<T> fetch_result(const Device& device, const Compute& compute) {
    ACCEL_TRY(auto out, device.allocate<T>(1, uninitialized, Memory::pinned));
    ACCEL_TRY(compute(out));
    T result{};
    ACCEL_TRY(accel::copy(out, std::span(&result, 1)));
    return result;
}

template <class Kernel, class Where, class Out, class... In>
Result<> run_transform(const Where& where, Style style, const typename Kernel::Operator& op,
                       Out& out, In&... in) {
    if (out.empty()) {
        return success();
    }
    // HIP takes fewer than 2^32 threads along an axis.
    const u64 tiles = divide_up(out.size(), tile_size<Kernel>(style));
    const u64 rows = divide_up(tiles, (u32{1} << 31) / Kernel::threads);
    const Shape shape = shape_of<Kernel>(style, Grid{divide_up(tiles, rows), rows});
    return submit<Kernel::transform>(where, shape, op, out.size(), out, in...);
}

/// The input is not empty. How it is split depends on its length alone, so results repeat. If
/// Kernel needs several blocks, Last combines their totals.
template <class Kernel, class Last = Kernel, class Where, class In, class Out>
Result<> run_reduce(const Where& where, Style style, In& in, Out& out,
                    const typename Kernel::Value& initial, const typename Kernel::Operator& op) {
    const Shape one_block = shape_of<Kernel>(style, Grid{1});
    const u64 tile = tile_size<Kernel>(style);
    const u64 tiles = divide_up(in.size(), tile);
    if (tiles <= Kernel::tiles_for_one_block) {
        return submit<Kernel::reduce>(where, one_block, in, in.size(), in.size(), out, initial, op);
    }
    const u64 share = divide_up(tiles, Kernel::max_blocks) * tile;
    const u64 blocks = divide_up(in.size(), share);
    ACCEL_TRY(auto totals, where.template allocate<typename Kernel::Value>(blocks, uninitialized));
    if (MayPanic<typename Kernel::Operator, typename Kernel::Value> && style == Style::serial) {
        // A block that the CPU has no memory to start must not leave garbage for the operator.
        ACCEL_TRY(fill_on(where, totals, initial));
    }
    ACCEL_TRY(submit<Kernel::reduce>(where, shape_of<Kernel>(style, Grid{blocks}), in, in.size(),
                                     share, totals, initial, op));
    return submit<Last::reduce>(where, one_block, totals, blocks, blocks, out, initial, op);
}

template <class Kernel, class Where, class In, class Out>
Result<> run_scan(const Where& where, Style style, In& in, Out& out,
                  const Prefix<typename Kernel::Value>& initial,
                  const typename Kernel::Operator& op) {
    const u64 tiles = divide_up(in.size(), tile_size<Kernel>(style));
    if (tiles == 0) {
        return success();
    }
    const Shape shape = shape_of<Kernel>(style, Grid{tiles});
    if (tiles == 1) {
        return submit<Kernel::scan>(where, shape, in, in.size(), out, nullptr, initial, op);
    }
    const u64 words = TileStates<typename Kernel::Value>::words_for(tiles);
    ACCEL_TRY(auto states, where.template allocate<u64>(words, uninitialized));
    if (style == Style::serial) {
        // On the CPU a launch can fail for lack of memory and leave garbage, but a fill cannot.
        ACCEL_TRY(fill_on(where, states, 0));
    } else {
        const Shape clearing = shape_of<Kernel>(style, Grid{divide_up(words, Kernel::threads)});
        ACCEL_TRY(submit<Kernel::clear>(where, clearing, states, words));
    }
    return submit<Kernel::scan>(where, shape, in, in.size(), out, states, initial, op);
}

} // namespace accel::detail::algorithms
