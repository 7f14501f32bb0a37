// The launches and temporaries behind each algorithm.
#pragma once

#include <accel/algorithms/detail/checks.hpp>
#include <accel/algorithms/detail/scan.hpp>
#include <accel/detail/lambda_kernel.hpp>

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

/// As many blocks, in as few rows as it takes. A kernel finds its own with block_rank().
template <class Kernel>
Shape shape_for(Style style, u64 blocks) {
    // HIP takes fewer than 2^32 threads along an axis.
    const u64 rows = divide_up(blocks, (u32{1} << 31) / Kernel::threads);
    return shape_of<Kernel>(style, Grid{divide_up(blocks, rows), rows});
}

inline Destination destination_of(const Device& device) { return {&device, nullptr}; }
inline Destination destination_of(const Stream& stream) { return {nullptr, &stream}; }

/// `From` is the Origin of a kernel that need not be declared.
template <auto F, class From = void, class Where, class... Args>
Result<> submit(const Where& where, const LaunchSize& size, Args&&... args) {
    return detail::launch_any<F, From>(destination_of(where), size, args...);
}

/// Calls `body(stream)`. On a Device, it waits once for all the launches that the body makes.
template <class Where, class Body>
Result<> in_order(const Where& where, const Body& body) {
    if constexpr (std::same_as<Where, Stream>) {
        return body(where);
    } else {
        const auto run = [](const void* erased, const Stream& stream) -> Result<> {
            return (*static_cast<const Body*>(erased))(stream);
        };
        return run_in_order(where, run, &body);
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

/// Returns what `compute` writes to the buffer of one element that it is given. It waits.
template <class T, class Where, class Compute>
Result<T> fetch_result(const Where& where, const Compute& compute) {
    ACCEL_TRY(auto out, where.template allocate<T>(1, uninitialized, Memory::pinned));
    ACCEL_TRY(compute(out));
    if constexpr (std::same_as<Where, Stream>) {
        ACCEL_TRY(where.wait());
    }
    return out.read(0);
}

template <class Kernel, class Where, class Op, class Out, class... In>
Result<> run_transform(const Where& where, Style style, const Op& op, Out& out, In&... in) {
    if (out.empty()) {
        return success();
    }
    const Shape shape = shape_for<Kernel>(style, divide_up(out.size(), tile_size<Kernel>(style)));
    return submit<Kernel::transform, Origin<Op, Kernel::threads>>(where, shape, op, out.size(), out,
                                                                  in...);
}

/// The input is not empty. How it is split depends on its length alone, so results repeat. If
/// Kernel needs several blocks, Last combines their totals.
template <class Kernel, class Last = Kernel, class Where, class In, class Out, class Op>
Result<> run_reduce(const Where& where, Style style, In& in, Out& out,
                    const typename Kernel::Value& initial, const Op& op) {
    using Value = typename Kernel::Value;
    using From = Origin<Op, Kernel::threads>;
    const Shape one_block = shape_of<Kernel>(style, Grid{1});
    const u64 tile = tile_size<Kernel>(style);
    const u64 tiles = divide_up(in.size(), tile);
    if (tiles <= Kernel::tiles_for_one_block) {
        return submit<Kernel::reduce, From>(where, one_block, in, in.size(), in.size(), out,
                                            initial, op);
    }
    const u64 share = divide_up(tiles, Kernel::max_blocks) * tile;
    const u64 blocks = divide_up(in.size(), share);
    return in_order(where, [&](const Stream& stream) -> Result<> {
        ACCEL_TRY(auto totals, stream.allocate<Value>(blocks, uninitialized));
        if (MayPanic<Op, Value> && style == Style::serial) {
            // A block that the CPU has no memory to start must not leave garbage for the operator.
            ACCEL_TRY(accel::fill(stream, totals, initial));
        }
        ACCEL_TRY((submit<Kernel::reduce, From>(stream, shape_of<Kernel>(style, Grid{blocks}), in,
                                                in.size(), share, totals, initial, op)));
        return submit<Last::reduce, From>(stream, one_block, totals, blocks, blocks, out, initial,
                                          op);
    });
}

template <class Kernel, class Where, class In, class Out, class Op>
Result<> run_scan(const Where& where, Style style, In& in, Out& out,
                  const Prefix<typename Kernel::Value>& initial, const Op& op) {
    using From = Origin<Op, Kernel::threads>;
    const u64 tiles = divide_up(in.size(), tile_size<Kernel>(style));
    if (tiles == 0) {
        return success();
    }
    const Shape shape = shape_of<Kernel>(style, Grid{tiles});
    if (tiles == 1) {
        return submit<Kernel::scan, From>(where, shape, in, in.size(), out, nullptr, initial, op);
    }
    const u64 words = TileStates<typename Kernel::Value>::words_for(tiles);
    return in_order(where, [&](const Stream& stream) -> Result<> {
        ACCEL_TRY(auto states, stream.allocate<u64>(words, uninitialized));
        if (style == Style::serial) {
            // On the CPU a launch can fail for lack of memory and leave garbage, but a fill cannot.
            ACCEL_TRY(accel::fill(stream, states, 0));
        } else {
            const Shape clearing = shape_of<Kernel>(style, Grid{divide_up(words, Kernel::threads)});
            ACCEL_TRY((submit<Kernel::clear, From>(stream, clearing, states, words)));
        }
        return submit<Kernel::scan, From>(stream, shape, in, in.size(), out, states, initial, op);
    });
}

} // namespace accel::detail::algorithms
