// The kernel that converts between number types. It learns the types at run time, so that the
// library holds one kernel and not one for each pair.
#pragma once

#include <accel/algorithms/detail/tile.hpp>
#include <accel/algorithms/detail/widths.hpp>

namespace accel::detail::algorithms {

struct NumberType {
    u32 bytes;
    bool is_float;
    bool is_signed;
};

template <class T>
inline constexpr NumberType number_type{sizeof(T), std::floating_point<T>, std::is_signed_v<T>};

ACCEL_DETAIL_INLINE std::int64_t load_integer(const void* in, NumberType type, u64 i) {
    const u64 bits = type.bytes == 1   ? static_cast<const std::uint8_t*>(in)[i]
                     : type.bytes == 2 ? static_cast<const std::uint16_t*>(in)[i]
                     : type.bytes == 4 ? static_cast<const u32*>(in)[i]
                                       : static_cast<const u64*>(in)[i];
    const u64 sign = type.is_signed ? u64{1} << (8 * type.bytes - 1) : 0;
    return static_cast<std::int64_t>((bits ^ sign) - sign);
}

template <class From>
ACCEL_DETAIL_INLINE void store_number(void* out, NumberType type, u64 i, From value) {
    if (type.is_float && type.bytes == 4) {
        static_cast<float*>(out)[i] = static_cast<float>(value);
    } else if (type.is_float) {
        static_cast<double*>(out)[i] = static_cast<double>(value);
    } else if (const u64 bits = wrapped<u64>(value); type.bytes == 1) {
        static_cast<std::uint8_t*>(out)[i] = static_cast<std::uint8_t>(bits);
    } else if (type.bytes == 2) {
        static_cast<std::uint16_t*>(out)[i] = static_cast<std::uint16_t>(bits);
    } else if (type.bytes == 4) {
        static_cast<u32*>(out)[i] = static_cast<u32>(bits);
    } else {
        static_cast<u64*>(out)[i] = bits;
    }
}

/// Each thread converts one element. An integer that becomes a float is under 2^63.
inline void convert_numbers(const void* in, NumberType from, void* out, NumberType to) {
    const u64 i = index();
    if (from.is_float) {
        store_number(out, to, i,
                     from.bytes == 4 ? double{static_cast<const float*>(in)[i]}
                                     : static_cast<const double*>(in)[i]);
    } else {
        store_number(out, to, i, load_integer(in, from, i));
    }
}

} // namespace accel::detail::algorithms
