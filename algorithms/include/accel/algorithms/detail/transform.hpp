// The kernel of transform.
#pragma once

#include <accel/algorithms/detail/tile.hpp>

namespace accel::detail::algorithms {

template <u32 Threads, u32 Height, class Op, class Out, class... In>
struct TiledTransform {
    static_assert(check_element<Out>() && (check_element<In>() && ...));
    using Operator = Op;
    static constexpr u32 threads = Threads;
    static constexpr u32 width = row_width<Out, In...>();
    static constexpr u32 tile = Threads * Height * width;

    template <class>
    using Source = const void*;

    static void transform(Op op, u64 count, void* out, Source<In>... in) {
        const u32 step = is_serial() ? serial_tile : tile;
        const u64 first = block_rank() * step;
        if (first < count) {
            transform_tile(op, at_most(count - first, step), static_cast<Out*>(out) + first,
                           static_cast<const In*>(in) + first...);
        }
    }

private:
    ACCEL_DETAIL_INLINE static void transform_tile(const Op& op, u32 size, Out* out,
                                                   const In*... in) {
        if (is_serial()) {
            for (u32 i = 0; i < size; ++i) {
                out[i] = static_cast<Out>(op(in[i]...));
            }
        } else if (size == tile && are_aligned(out, in...)) {
            const Rows rows{thread_index().x * width, Threads * width};
            store_whole(op, out, rows, load_whole(in, rows)...);
        } else {
            // Rows of one element keep neighbouring lanes on neighbouring addresses.
            const Rows rows{thread_index().x, Threads};
            store_part(op, out, rows, size, load_part(in, rows, size)...);
        }
    }

    template <class T>
    ACCEL_DETAIL_INLINE static Items<T, Height, width> load_whole(const T* in, Rows rows) {
        Items<T, Height, width> items;
        items.load_whole(in, rows);
        return items;
    }

    ACCEL_DETAIL_INLINE static void store_whole(const Op& op, Out* out, Rows rows,
                                                const Items<In, Height, width>&... in) {
        Items<Out, Height, width> results;
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < Height * width; ++i) {
            results.at[i / width][i % width] = static_cast<Out>(op(in.at[i / width][i % width]...));
        }
        results.store_whole(out, rows);
    }

    template <class T>
    ACCEL_DETAIL_INLINE static Items<T, Height * width, 1> load_part(const T* in, Rows rows,
                                                                     u32 size) {
        Items<T, Height * width, 1> items;
        items.load_part(in, rows, size, T{});
        return items;
    }

    ACCEL_DETAIL_INLINE static void store_part(const Op& op, Out* out, Rows rows, u32 size,
                                               const Items<In, Height * width, 1>&... in) {
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < Height * width; ++row) {
            if (row * rows.pitch < rows.room(size)) {
                (out + rows.first)[row * rows.pitch] = static_cast<Out>(op(in.at[row][0]...));
            }
        }
    }
};

/// Two loads in flight for each thread are enough to saturate memory.
template <class Op, class Out, class... In>
using Transform = TiledTransform<block_threads, sizeof...(In) == 1 ? 2 : 1, Op, Out, In...>;

} // namespace accel::detail::algorithms
