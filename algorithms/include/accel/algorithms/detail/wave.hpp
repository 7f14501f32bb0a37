// Combining values in order, within a thread and within a wave.
#pragma once

#include <accel/algorithms/detail/tile.hpp>

namespace accel::detail::algorithms {

/// `count` is at least 1.
template <class T, class Op>
ACCEL_DETAIL_INLINE T fold_in_order(const T* values, u64 count, const Op& op) {
    T total = values[0];
    for (u64 i = 1; i < count; ++i) {
        total = static_cast<T>(op(total, values[i]));
    }
    return total;
}

/// The values of the lanes up to and including this one, combined.
template <class T, class Op>
ACCEL_DETAIL_INLINE T wave_scan(T value, const Op& op) {
    ACCEL_DETAIL_UNROLL
    for (u32 distance = 1; distance < wave_size(); distance *= 2) {
        const T below = shuffle(value, lane() - distance);
        if (lane() >= distance) {
            value = static_cast<T>(op(below, value));
        }
    }
    return value;
}

/// Gives lane 0 the values of the first `count` lanes, combined.
template <class T, class Op>
ACCEL_DETAIL_INLINE T wave_reduce(T value, u32 count, const Op& op) {
    ACCEL_DETAIL_UNROLL
    for (u32 distance = 1; distance < wave_size(); distance *= 2) {
        const T above = shuffle(value, lane() + distance);
        if (lane() + distance < count) {
            value = static_cast<T>(op(value, above));
        }
    }
    return value;
}

} // namespace accel::detail::algorithms
