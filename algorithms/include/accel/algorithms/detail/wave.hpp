// Combining values in order, within a thread and within a wave.
#pragma once

#include <accel/algorithms/detail/tile.hpp>
#include <accel/algorithms/operators.hpp>

#include <new>

namespace accel::detail::algorithms {

/// A LaneMask that is no wider than it has to be.
#if defined(__NVPTX__) || (defined(__AMDGCN__) && ACCEL_DETAIL_WAVE_SIZE == 32)
using WaveMask = u32;
#else
using WaveMask = u64;
#endif

/// `to = value`, for a plain type that need not be assignable.
template <class T>
ACCEL_DETAIL_INLINE void overwrite(T& to, const T& value) {
    ::new (static_cast<void*>(&to)) T(value);
}

/// Whether no lane has ended.
ACCEL_DETAIL_INLINE bool is_wave_whole() { return ballot(true) == all_lanes >> (64 - wave_size()); }

/// Returns `from`, or this lane if that one has panicked in the operator. A shuffle from a lane
/// that has ended gives an arbitrary value, on which the operator might hang or index wildly.
/// This holds on AMD too, where a panic may end its wave only after the other lanes have run on.
template <class Op, class T>
ACCEL_DETAIL_INLINE u32 source_lane(u32 from) {
    if constexpr (MayPanic<Op, T>) {
        return (ballot(true) >> (from & (wave_size() - 1)) & 1) != 0 ? from : lane();
    } else {
        return from;
    }
}

/// Shuffles a value that Op will get as an operand.
template <class Op, class T>
ACCEL_DETAIL_INLINE T shuffle_operand(const T& value, u32 from) {
    return shuffle(value, source_lane<Op, T>(from));
}

/// Combines `count` values, of which there is at least one.
template <class T, class Count, class Op>
ACCEL_DETAIL_INLINE T fold_in_order(const T* values, Count count, const Op& op) {
    T total = values[0];
    for (Count i = 1; i < count; ++i) {
        total = static_cast<T>(op(total, values[i]));
    }
    return total;
}

/// Returns the values of the lanes up to and including this one, combined.
template <class T, class Op>
ACCEL_DETAIL_INLINE T wave_scan(T value, const Op& op) {
    ACCEL_DETAIL_UNROLL
    for (u32 distance = 1; distance < wave_size(); distance *= 2) {
        const T below = shuffle_operand<Op>(value, lane() - distance);
        if (lane() >= distance) {
            value = static_cast<T>(op(below, value));
        }
    }
    return value;
}

/// Gives lane 0 the values of the first `count` lanes, combined from the first to the last, or the
/// other way round.
template <bool Backwards = false, class T, class Op>
ACCEL_DETAIL_INLINE T wave_reduce(T value, u32 count, const Op& op) {
    ACCEL_DETAIL_UNROLL
    for (u32 distance = 1; distance < wave_size(); distance *= 2) {
        const T above = shuffle_operand<Op>(value, lane() + distance);
        if (lane() + distance < count) {
            overwrite(value, static_cast<T>(Backwards ? op(above, value) : op(value, above)));
        }
    }
    return value;
}

} // namespace accel::detail::algorithms
