// The kernels of gather, lower_bound and histogram.
#pragma once

#include "histogram.hpp"

#include <accel/algorithms/declare.hpp>

namespace accel::detail::algorithms {

/// Each thread copies one element.
inline void gather(const void* in, u64 count, ElementType type, const void* indices,
                   NumberType index_type, void* out) {
    const Index from = load_integer(indices, index_type, index());
    type.copy(out, index(), in, from.below(count));
}

/// The least code of the keys that count as equal to this one.
ACCEL_DETAIL_INLINE u64 least_code_like(u64 key, const KeyOrder& order) {
    const u64 code = order.encode(key);
    if (order.rotation == 0) {
        return code;
    }
    const u64 first_nan = order.mask() - 2 * order.rotation + 1;
    const bool is_zero = (key & order.flip_negative) == 0;
    return code >= first_nan ? first_nan : is_zero ? first_nan / 2 - 1 : code;
}

/// Each thread looks for one needle.
inline void lower_bound(const void* sorted, u64 count, const void* needles, KeyOrder order,
                        void* out, u32 position_bytes) {
    const u64 needle = least_code_like(load_bits(needles, order.bytes, index()), order);
    const u64 position = search(
        count, [&](u64 i) { return order.encode(load_bits(sorted, order.bytes, i)) < needle; });
    store_bits(out, position_bytes, index(), position);
}

} // namespace accel::detail::algorithms

ACCEL_DETAIL_ALGORITHM(block_threads, gather);
ACCEL_DETAIL_ALGORITHM(block_threads, lower_bound);

#define ACCEL_DETAIL_HISTOGRAM(T) ACCEL_DETAIL_ALGORITHM(histogram_threads, Histogram<T>::histogram)
ACCEL_DETAIL_HISTOGRAM(std::uint8_t);
ACCEL_DETAIL_HISTOGRAM(std::uint16_t);
ACCEL_DETAIL_HISTOGRAM(std::uint32_t);
ACCEL_DETAIL_HISTOGRAM(std::uint64_t);
ACCEL_DETAIL_HISTOGRAM(float);
ACCEL_DETAIL_HISTOGRAM(double);
