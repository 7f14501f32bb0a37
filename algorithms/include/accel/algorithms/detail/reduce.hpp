// The kernel of reduce. Each block combines a contiguous share of the input, and a second launch of
// one block combines their totals. No step depends on timing or alignment, so results repeat.
#pragma once

#include <accel/algorithms/detail/wave.hpp>
#include <accel/algorithms/operators.hpp>

namespace accel::detail::algorithms {

/// Reduces `count` values, of which there is at least one, in a single thread and in the type T.
template <class T, class In, class Op>
T fold(const In* values, u64 count, const Op& op) {
    if constexpr (Commutative<Op, T>) {
        // Independent totals let the compiler use the CPU's vector registers.
        constexpr u32 ways = 16;
        T totals[ways];
        for (T& total : totals) {
            total = identity<Op, T>();
        }
        for (; count >= ways; count -= ways, values += ways) {
            for (u32 i = 0; i < ways; ++i) {
                totals[i] = op(totals[i], static_cast<T>(values[i]));
            }
        }
        for (u64 i = 0; i < count; ++i) {
            totals[i] = op(totals[i], static_cast<T>(values[i]));
        }
        return fold_in_order(totals, ways, op);
    } else {
        return fold_in_order(values, count, op);
    }
}

/// Reduces elements of type In in the type T. They differ only for a sum of numbers.
template <u32 Threads, u32 Height, u32 MaxBlocks, class T, class Op, class In = T>
struct TiledReduce {
    static_assert(check_element<T>());
    using Value = T;
    using Operator = Op;
    static constexpr u32 threads = Threads;
    static constexpr u32 width = row_width<In>();
    static constexpr u32 tile = Threads * Height * width;
    static constexpr u32 max_blocks = MaxBlocks;
    /// Up to here, reading the tiles one after another takes less time than a second launch.
    static constexpr u32 tiles_for_one_block = 4;

    /// Writes a total for each block. A launch of one block is the last, and applies `initial`.
    static void reduce(const void* in, u64 count, u64 share, void* out, T initial, Op op) {
        const u64 first = block_index().x * share;
        const In* values = static_cast<const In*>(in) + first;
        const u64 size = count - first < share ? count - first : share;
        if constexpr (MayPanic<Op, T>) {
            // If this block panics, the next launch finds a real element in place of its total.
            if (thread_index().x == 0 && grid_size().x != 1) {
                static_cast<T*>(out)[block_index().x] = values[0];
            }
        }
        const T total = is_serial() ? fold<T>(values, size, op) : block_total(values, size, op);
        if (thread_index().x == 0) {
            static_cast<T*>(out)[block_index().x] =
                grid_size().x == 1 ? static_cast<T>(op(initial, total)) : total;
        }
    }

private:
    static constexpr u32 per_thread = Height * width;

    /// Only thread 0 gets the result.
    ACCEL_DETAIL_INLINE static T block_total(const In* values, u64 size, const Op& op) {
        T* totals = shared<T, Threads / min_wave_size, TiledReduce>().data();
        const u32 wave = thread_index().x / wave_size();
        u32 waves = Threads / wave_size();
        T total{};
        if constexpr (Commutative<Op, T>) {
            total = wave_reduce(thread_total(values, size, op), wave_size(), op);
        } else {
            const u64 share = divide_up(size, tile) * wave_size() * per_thread;
            waves = static_cast<u32>(divide_up(size, share));
            if (wave < waves) {
                if (lane() == 0) {
                    // If this wave panics, thread 0 finds a real element in place of its total.
                    totals[wave] = values[wave * share];
                }
                const u64 rest = size - wave * share;
                total = wave_total(values + wave * share, rest < share ? rest : share, op);
            }
        }
        if (lane() == 0) {
            totals[wave] = total;
        }
        barrier();
        return thread_index().x == 0 ? fold_in_order(totals, waves, op) : total;
    }

    /// Returns the total of the elements that fall to this thread when a block's loads are
    /// coalesced.
    ACCEL_DETAIL_INLINE static T thread_total(const In* values, u64 size, const Op& op) {
        const Rows rows{thread_index().x * width, Threads * width};
        T total = identity<Op, T>();
        Items<In, Height, width> items;
        const auto add_items = [&] {
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < per_thread; ++i) {
                total = op(total, static_cast<T>(items.at[i / width][i % width]));
            }
        };
        u64 first = 0;
        if (are_aligned(values)) {
            for (; first + tile <= size; first += tile) {
                items.load_whole(values + first, rows);
                add_items();
            }
        }
        for (; first < size; first += tile) {
            items.load_part(values + first, rows, at_most(size - first, tile), identity<Op, In>());
            add_items();
        }
        return total;
    }

    /// Only lane 0 gets the result. Each lane takes consecutive elements, which keeps the operands
    /// in order.
    ACCEL_DETAIL_INLINE static T wave_total(const T* values, u64 size, const Op& op) {
        const u32 step = wave_size() * per_thread;
        const Rows rows{lane() * per_thread, width};
        T total{};
        for (u64 first = 0; first < size; first += step) {
            const u32 part = at_most(size - first, step);
            Items<T, Height, width> items;
            if (part == step && are_aligned(values)) {
                items.load_whole(values + first, rows);
            } else {
                // A lane that has no element may stand in for one that has panicked.
                items.load_part(values + first, rows, part, T(values[first]));
            }
            T own = items.at[0][0];
            ACCEL_DETAIL_UNROLL
            for (u32 i = 1; i < per_thread; ++i) {
                if (i < rows.room(part)) {
                    own = static_cast<T>(op(own, items.at[i / width][i % width]));
                }
            }
            own = wave_reduce(own, (part + per_thread - 1) / per_thread, op);
            if (lane() == 0) {
                total = first == 0 ? own : static_cast<T>(op(total, own));
            }
        }
        return total;
    }
};

/// There are enough blocks to fill a large GPU several times, and so few that their totals are one
/// tile.
template <class T, class Op>
using Reduce = TiledReduce<block_threads, rows_within<T>(16), 4096, T, Op>;

/// Sums 32-bit numbers in 64 bits. Reduce<T, Plus> combines its blocks' totals.
template <class T, class In>
using WideSum = TiledReduce<block_threads, rows_within<In>(16), 4096, T, Plus, In>;

} // namespace accel::detail::algorithms
