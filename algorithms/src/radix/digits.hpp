// What the radix sorts share. A pass orders the keys by one byte of their codes, from the lowest.
#pragma once

#include <accel/algorithms/detail/keys.hpp>
#include <accel/algorithms/detail/wave.hpp>

namespace accel::detail::algorithms {

inline constexpr u32 radix = 256;
inline constexpr u32 max_passes = 8;

/// It is even, so that the keys end in the memory where they began.
constexpr u32 passes_for(const KeyOrder& order) { return order.bytes == 1 ? 2 : order.bytes; }

template <class Code>
ACCEL_DETAIL_INLINE u32 digit_of(Code code, u32 pass) {
    return static_cast<u32>(code >> 8 * pass) % radix;
}

ACCEL_DETAIL_INLINE WaveMask lanes_through_own() { return (WaveMask{2} << lane()) - 1; }

/// The lanes of a whole wave that have this digit.
ACCEL_DETAIL_INLINE WaveMask lanes_with(u32 digit) {
    auto peers = ~WaveMask{0};
    ACCEL_DETAIL_UNROLL
    for (u32 bit = 1; bit < radix; bit *= 2) {
#ifdef __NVPTX__
        // From this form ptxas gets all eight predicates with one instruction.
        u32 alike = 0;
        asm volatile("{\n"
                     ".reg .pred has;\n"
                     "and.b32 %0, %1, %2;\n"
                     "setp.ne.u32 has, %0, 0;\n"
                     "vote.sync.ballot.b32 %0, has, -1;\n"
                     "@!has not.b32 %0, %0;\n"
                     "}"
                     : "=r"(alike)
                     : "r"(digit), "r"(bit));
        peers &= alike;
#else
        const bool has = (digit & bit) != 0;
        const auto votes = static_cast<WaveMask>(ballot(has));
        peers &= has ? votes : ~votes;
#endif
    }
    return peers;
}

} // namespace accel::detail::algorithms
