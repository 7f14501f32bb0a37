// The kernel of copy_if. Each wave packs what it keeps into shared memory, the tiles learn by
// look-back how much precedes them, and each wave copies its own to the output. A tile writes only
// after all earlier ones have been read, so the output may be the input.
#pragma once

#include <accel/algorithms/detail/look_back.hpp>
#include <accel/detail/captures.hpp>

namespace accel::detail::algorithms {

template <class T, class Keep>
struct Compaction {
    static_assert(check_element<T>());
    static_assert(sizeof(T) <= 512, "elements of more than 512 bytes are too large for copy_if: "
                                    "copy their indices, and gather");
    static constexpr u32 threads = sizeof(T) <= 128 ? 256 : 64;
    static constexpr u32 height = sizeof(T) <= 4 ? 32 : sizeof(T) <= 128 ? 128 / sizeof(T) : 1;
    static constexpr u32 tile = threads * height;

    /// A launch of one block needs no `states`. The last tile writes the number that was kept.
    static void copy_if(const T* in, u64 count, T* out, void* kept, u64* states, Keep keep) {
#if ACCEL_DETAIL_GPU
        together(in, count, out, static_cast<u64*>(kept), TileStates<u64>(states), keep);
#else
        alone(in, count, out, static_cast<u64*>(kept), TileStates<u64>(states), keep);
#endif
    }

private:
    /// Unlike Plus, it makes a look-back allow for threads that have panicked.
    struct Sum {
        u64 operator()(u64 a, u64 b) const { return a + b; }
    };

    struct Exchange {
        T kept[tile];
        u32 counts[threads / min_wave_size];
        u32 number;
        u64 before;
    };

    static bool is_only_tile() { return grid_size().x == 1; }

    [[gnu::always_inline]] static bool keeps(const Keep& keep, const T& element) {
        ACCEL_DETAIL_INLINED return static_cast<bool>(keep(element));
    }

    /// Ends a tile's part in the look-back.
    ACCEL_DETAIL_INLINE static void post(TileStates<u64> states, u32 number, u64 through,
                                         u64* kept) {
        if (number == grid_size().x - 1) {
            *kept = through;
        } else {
            states.post(number, Posted::running_total, through);
        }
    }

    static void alone(const T* in, u64 count, T* out, u64* kept, TileStates<u64> states,
                      const Keep& keep) {
        const u32 number = is_only_tile() ? 0 : states.take_tile();
        const u64 first = u64{number} * tile;
        T packed[tile];
        u32 total = 0;
        for (u32 i = 0, size = at_most(count - first, tile); i < size; ++i) {
            packed[total] = in[first + i];
            total += keeps(keep, in[first + i]) ? 1U : 0U;
        }
        u64 before = 0;
        if (number != 0) {
            // What the tile has read comes before what later ones write.
            fence(Order::release);
            states.post(number, Posted::tile_total, total);
            before = states.look_back_alone(number, Sum{});
        }
        fence(Order::acq_rel);
        post(states, number, before + total, kept);
        __builtin_memcpy(static_cast<void*>(out + before), packed, total * sizeof(T));
    }

    ACCEL_DETAIL_INLINE static void together(const T* in, u64 count, T* out, u64* kept,
                                             TileStates<u64> states, const Keep& keep) {
        Exchange& exchange = *shared<Exchange, 1, Compaction>().data();
        const u32 wave = thread_index().x / wave_size();
        if (thread_index().x == 0) {
            exchange.number = is_only_tile() ? 0 : states.take_tile();
            // Waves that panic leave these, which keep the others within the output.
            exchange.before = 0;
        }
        exchange.counts[wave] = 0;
        barrier();
        const u32 number = exchange.number;
        const u64 first = u64{number} * tile;
        const u32 size = at_most(count - first, tile);
        T* const packed = exchange.kept + wave * wave_size() * height;
        const u32 own = size == tile ? pack<true>(in + first, size, packed, keep)
                                     : pack<false>(in + first, size, packed, keep);
        exchange.counts[wave] = own;
        barrier();

        u32 total = 0;
        u32 earlier_waves = 0;
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < threads / wave_size(); ++i) {
            earlier_waves = i == wave ? total : earlier_waves;
            total += exchange.counts[i];
        }
        if (wave == 0) {
            u64 before = 0;
            if (number != 0) {
                if (lane() == 0) {
                    states.post(number, Posted::tile_total, total);
                }
                before = states.look_back(number, Sum{});
            }
            if (lane() == 0) {
                post(states, number, before + total, kept);
                exchange.before = before;
            }
        }
        barrier();
        T* const to = out + exchange.before + earlier_waves;
        for (u32 i = lane(); i < own; i += wave_size()) {
            to[i] = packed[i];
        }
    }

    /// Returns how many of its consecutive elements the wave keeps.
    template <bool IsWhole>
    ACCEL_DETAIL_INLINE static u32 pack(const T* in, u32 size, T* packed, const Keep& keep) {
        const u32 wave = thread_index().x / wave_size();
        const Rows rows{wave * wave_size() * height + lane(), wave_size()};
        const auto has_row = [&](u32 row) { return IsWhole || row * rows.pitch < rows.room(size); };
        T items[height];
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < height; ++row) {
            if (has_row(row)) {
                items[row] = (in + rows.first)[row * rows.pitch];
            }
        }
        u32 total = 0;
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < height; ++row) {
            const bool is_kept = has_row(row) && keeps(keep, items[row]);
            const auto votes = static_cast<WaveMask>(ballot(is_kept));
            if (is_kept) {
                const WaveMask earlier = votes & ((WaveMask{1} << lane()) - 1);
                packed[total + static_cast<u32>(std::popcount(earlier))] = items[row];
            }
            total += static_cast<u32>(std::popcount(votes));
        }
        return total;
    }
};

} // namespace accel::detail::algorithms
