// How the tiles of a scan learn what precedes them, in one pass: Merrill and Garland's decoupled
// look-back.
//
// A tile posts its own total as soon as it has it. It then reads back over earlier tiles, combining
// their totals until it meets one that has posted a running total, and posts its own running total.
// Tiles are numbered in the order in which blocks start, so a block only waits for running ones.
// A block that panics never posts, so those that look back also watch for the launch's failure.
#pragma once

#include <accel/algorithms/detail/wave.hpp>

namespace accel::detail::algorithms {

enum class Posted : u32 { nothing, tile_total, running_total };

/// What the tiles of one scan have posted. It is a view, which each block makes for itself, of
/// zeroed memory that holds a counter and then an entry for each tile.
///
/// Each 64-bit word of an entry carries 32 bits of the value beside the status. An entry whose
/// words agree on the status is therefore whole, and no access needs a fence.
template <class T>
class TileStates {
public:
    static constexpr u64 words_for(u64 tiles) { return counter_words + tiles * entry_words; }

    explicit TileStates(u64* words) : words_(words) {}

    [[nodiscard]] ACCEL_DETAIL_INLINE u32 take_tile() const {
        return static_cast<u32>(atomic_add(words_[0], 1));
    }

    ACCEL_DETAIL_INLINE void post(u32 tile, Posted status, const T& value) const {
        u32 bits[entry_words] = {};
        __builtin_memcpy(bits, &value, sizeof(T));
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < entry_words; ++i) {
            atomic_store(entry(tile)[i], u64{static_cast<u32>(status)} << 32 | bits[i]);
        }
    }

    /// Returns all that precedes `tile`, which is not the first. One thread calls it alone.
    template <class Op>
    T look_back_alone(u32 tile, const Op& op) const {
        T prefix{};
        u32 steps = 0;
        for (u32 next = tile;;) {
            end_if_launch_failed<Op>(++steps);
            T value;
            const Posted status = read(next - 1, value);
            if (status == Posted::nothing) {
                pause(poll_interval);
                continue;
            }
            prefix = next == tile ? value : static_cast<T>(op(value, prefix));
            if (status == Posted::running_total) {
                return prefix;
            }
            --next;
        }
    }

    /// Does the same for a whole wave, whose lanes read a tile each and retry together. If one of
    /// them panics, the others get `fallback`.
    template <class Op>
    ACCEL_DETAIL_INLINE T look_back(u32 tile, const Op& op, const T& fallback = {}) const {
        pause(poll_interval);
        T prefix{};
        u32 steps = 0;
        for (u32 next = tile;;) {
            end_if_launch_failed<Op>(++steps);
            if (has_lost_lane<Op>()) {
                return fallback;
            }
            // The first tile only ever posts a running total, which hides the lanes beyond it.
            T value;
            const Posted status = read(lane() < next ? next - 1 - lane() : 0, value);
            const LaneMask running = ballot(status == Posted::running_total);
            const LaneMask needed = running ^ (running - 1);
            if ((ballot(status == Posted::nothing) & needed) != 0) {
                pause(poll_interval);
                continue;
            }
            value = wave_reduce<true>(
                value, at_most(static_cast<u32>(std::popcount(needed)), wave_size()), op);
            if (lane() == 0) {
                prefix = next == tile ? value : static_cast<T>(op(value, prefix));
            }
            if (running != 0) {
                return has_lost_lane<Op>() ? fallback : shuffle(prefix, 0);
            }
            next -= wave_size();
        }
    }

private:
    /// The counter has a cache line to itself, away from the entries that blocks poll.
    static constexpr u32 counter_words = 16;
    static constexpr u32 entry_words = (sizeof(T) + 3) / 4;
    /// This is in nanoseconds. Polling sooner only slows the posts that it waits for.
    static constexpr u32 poll_interval = 400;
    /// A look-back seldom takes this many steps, so a healthy scan pays little for the check.
    static constexpr u32 steps_per_check = 32;

    /// With a built-in operator only the CPU can lose a block, when it runs out of memory.
    template <class Op>
    ACCEL_DETAIL_INLINE static void end_if_launch_failed(u32 steps) {
        if constexpr (MayPanic<Op, T> || ACCEL_DETAIL_GPU == 0) {
            if (steps % steps_per_check == 0 && launch_has_failed()) [[unlikely]] {
                target::end_thread();
            }
        }
    }

    /// A wave that lacks a lane would miss that lane's tile, and could run past the first one. It
    /// must not simply end: on AMD the lost lane may report its panic only after the others return.
    template <class Op>
    ACCEL_DETAIL_INLINE static bool has_lost_lane() {
        if constexpr (MayPanic<Op, T>) {
            return !is_wave_whole();
        } else {
            return false;
        }
    }

    [[nodiscard]] ACCEL_DETAIL_INLINE u64* entry(u32 tile) const {
        return words_ + words_for(tile);
    }

    ACCEL_DETAIL_INLINE Posted read(u32 tile, T& value) const {
        u32 bits[entry_words];
        u32 status = ~u32{0};
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < entry_words; ++i) {
            const u64 word = atomic_load(entry(tile)[i]);
            bits[i] = static_cast<u32>(word);
            // The two totals have no bit in common, so a mixture of them reads as nothing.
            status &= static_cast<u32>(word >> 32);
        }
        __builtin_memcpy(static_cast<void*>(&value), bits, sizeof(T));
        return static_cast<Posted>(status);
    }

    u64* words_;
};

/// The tests of the look-back know the class by this name.
template <class T>
using Board = TileStates<T>;

} // namespace accel::detail::algorithms
