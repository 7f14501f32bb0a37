// The kernels of both scans, which read and write each element once. The tiles are joined as
// look_back.hpp describes.
#pragma once

#include <accel/algorithms/detail/look_back.hpp>
#include <accel/algorithms/detail/reduce.hpp>

namespace accel::detail::algorithms {

/// What precedes some elements. Nothing precedes those that start an inclusive scan.
template <class T>
struct Prefix {
    T value{};
    bool exists = false;

    ACCEL_DETAIL_INLINE void set(const T& preceding) {
        value = preceding;
        exists = true;
    }

    template <class Op>
    [[nodiscard]] ACCEL_DETAIL_INLINE T then(const T& next, const Op& op) const {
        return exists ? static_cast<T>(op(value, next)) : next;
    }
};

template <u32 Threads, u32 Height, class T, class Op>
struct TiledScan {
    static_assert(check_element<T>());
    using Value = T;
    using Operator = Op;
    static constexpr u32 threads = Threads;
    static constexpr u32 width = row_width<T>();
    static constexpr u32 tile = Threads * Height * width;

    static void clear(u64* states, u64 words) {
        if (index() < words) {
            states[index()] = 0;
        }
    }

    /// The scan is exclusive if `initial` exists. A launch of one block needs no `states`.
    static void scan(const void* in, u64 count, void* out, u64* states, Prefix<T> initial, Op op) {
        if (is_serial()) {
            scan_alone(static_cast<const T*>(in), count, static_cast<T*>(out),
                       TileStates<T>(states), initial, op);
        } else {
            scan_together(static_cast<const T*>(in), count, static_cast<T*>(out),
                          TileStates<T>(states), initial, op);
        }
    }

private:
    using Held = Items<T, Height, width>;

    struct Exchange {
        /// This holds each wave's total, and later its prefix.
        T waves[Threads / min_wave_size];
        u32 tile;
    };

    static bool is_only_tile() { return grid_size().x == 1; }

    static void scan_alone(const T* in, u64 count, T* out, TileStates<T> states,
                           const Prefix<T>& initial, const Op& op) {
        const u32 number = is_only_tile() ? 0 : states.take_tile();
        const u64 first = u64{number} * serial_tile;
        const u32 size = at_most(count - first, serial_tile);
        Prefix<T> prefix = initial;
        if (!is_only_tile()) {
            const T total = fold<T>(in + first, size, op);
            if (number != 0) {
                states.post(number, Posted::tile_total, total);
                prefix.set(states.look_back_alone(number, op));
            }
            states.post(number, Posted::running_total, prefix.then(total, op));
        }
        // The tile's own sum stays apart from the prefix, against which small floats would vanish.
        T own = in[first];
        out[first] = initial.exists ? prefix.value : prefix.then(own, op);
        for (u64 i = first + 1; i < first + size; ++i) {
            const T next = static_cast<T>(op(own, in[i]));
            out[i] = prefix.then(initial.exists ? own : next, op);
            own = next;
        }
    }

    ACCEL_DETAIL_INLINE static void scan_together(const T* in, u64 count, T* out,
                                                  TileStates<T> states, const Prefix<T>& initial,
                                                  const Op& op) {
        Exchange& exchange = *shared<Exchange, 1, TiledScan>().data();
        const u32 wave = thread_index().x / wave_size();
        u32 number = 0;
        if (!is_only_tile()) {
            if (thread_index().x == 0) {
                exchange.tile = states.take_tile();
            }
            barrier();
            number = exchange.tile;
        }
        const u64 first = u64{number} * tile;
        const u32 size = at_most(count - first, tile);
        // A wave holds consecutive rows, each of which is one coalesced access.
        const Rows rows{(wave * wave_size() * Height + lane()) * width, wave_size() * width};

        Held items;
        if (size == tile && are_aligned(in)) {
            items.load_whole(in + first, rows);
        } else {
            // Padding reaches no result. A real element keeps the operator within its domain.
            const T padding = in[first];
            items.load_part(in + first, rows, size, padding);
        }
        if (MayPanic<Op, T> && lane() == 0) {
            // If this wave panics, the others find a real element here in place of its total.
            exchange.waves[wave] = items.at[0][0];
        }
        const T wave_total = scan_rows(items, op);
        if (lane() == 0) {
            exchange.waves[wave] = wave_total;
        }
        barrier();
        if (wave == 0) {
            find_prefixes(exchange.waves, number, states, initial, op);
        }
        barrier();

        finish_rows(items, {exchange.waves[wave], initial.exists || number != 0 || wave != 0},
                    initial.exists, op);
        if (size == tile && are_aligned(out)) {
            items.store_whole(out + first, rows);
        } else {
            items.store_part(out + first, rows, size);
        }
    }

    /// Scans each row by itself, but its last element across all that the wave holds. Returns the
    /// wave's total.
    ACCEL_DETAIL_INLINE static T scan_rows(Held& items, const Op& op) {
        Prefix<T> earlier_rows;
        ACCEL_DETAIL_UNROLL
        for (auto& row : items.at) {
            ACCEL_DETAIL_UNROLL
            for (u32 i = 1; i < width; ++i) {
                row[i] = static_cast<T>(op(row[i - 1], row[i]));
            }
            row[width - 1] = earlier_rows.then(wave_scan(row[width - 1], op), op);
            earlier_rows.set(shuffle_operand<Op>(row[width - 1], wave_size() - 1));
        }
        return earlier_rows.value;
    }

    /// One wave calls this. It replaces each wave's total with all that precedes that wave.
    ACCEL_DETAIL_INLINE static void find_prefixes(T* totals, u32 number, TileStates<T> states,
                                                  Prefix<T> prefix, const Op& op) {
        const u32 waves = Threads / wave_size();
        const T scanned = wave_scan(totals[lane() % waves], op);
        const T total = shuffle_operand<Op>(scanned, waves - 1);
        const T below = shuffle_operand<Op>(scanned, lane() - 1);
        if (number != 0) {
            if (lane() == 0) {
                states.post(number, Posted::tile_total, total);
            }
            prefix.set(states.look_back(number, op, total));
        }
        if (lane() == 0 && !is_only_tile()) {
            states.post(number, Posted::running_total, prefix.then(total, op));
        }
        if (lane() < waves) {
            totals[lane()] = lane() == 0 ? prefix.value : prefix.then(below, op);
        }
    }

    /// Turns what scan_rows left into results, given all that precedes the wave.
    ACCEL_DETAIL_INLINE static void finish_rows(Held& items, const Prefix<T>& prefix,
                                                bool exclusive, const Op& op) {
        Prefix<T> incoming = prefix;
        ACCEL_DETAIL_UNROLL
        for (auto& row : items.at) {
            row[width - 1] = prefix.then(row[width - 1], op);
            // Lane 0 gets the last lane's, which precedes its next row.
            const T below = shuffle_operand<Op>(row[width - 1], lane() - 1);
            Prefix<T> before = incoming;
            if (lane() != 0) {
                before.set(below);
            }
            incoming.set(below);
            T previous = before.value;
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < width; ++i) {
                const T inclusive = i == width - 1 ? row[i] : before.then(row[i], op);
                row[i] = exclusive ? previous : inclusive;
                previous = inclusive;
            }
        }
    }
};

inline constexpr u32 scan_threads = 128;

/// A tile has 40 KiB: the fewer there are, the less of the time goes to looking back. Small blocks
/// let a compute unit hold several, so that some load while others wait.
template <class T, class Op>
using Scan = TiledScan<scan_threads, rows_within<T>(80), T, Op>;

} // namespace accel::detail::algorithms
