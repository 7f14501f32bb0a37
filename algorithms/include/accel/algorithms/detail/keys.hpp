// Numbers as unsigned codes that compare as the numbers do, and elements as plain bytes. With these
// one prebuilt kernel serves many types, of which it learns at run time.
#pragma once

#include <accel/algorithms/detail/convert.hpp>

namespace accel::detail::algorithms {

template <class T>
concept Number = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || OneOf<T, Half, BFloat16>;

/// For floats, -0 comes before +0, and every NaN after all numbers, whichever way they go.
struct KeyOrder {
    u32 bytes;
    /// The bits that every key has flipped, and those that a negative one has too.
    u64 flip;
    u64 flip_negative;
    /// Flipping leaves this many NaNs at the start, from where they wrap around to the end.
    u64 rotation;

    [[nodiscard]] constexpr u64 mask() const { return ~u64{0} >> (64 - 8 * bytes); }

    /// Code is a u32 for keys of 4 bytes, or a u64 for any.
    template <class Code>
    [[nodiscard]] ACCEL_DETAIL_INLINE Code encode(Code key) const {
        return trimmed<Code>((key ^ flips_for(key)) - static_cast<Code>(rotation));
    }

    template <class Code>
    [[nodiscard]] ACCEL_DETAIL_INLINE Code decode(Code code) const {
        const Code flipped = trimmed<Code>(code + static_cast<Code>(rotation));
        return flipped ^ flips_for<Code>(flipped ^ static_cast<Code>(flip));
    }

private:
    template <class Code>
    [[nodiscard]] ACCEL_DETAIL_INLINE Code trimmed(Code bits) const {
        return sizeof(Code) == 4 ? bits : static_cast<Code>(bits & mask());
    }

    template <class Code>
    [[nodiscard]] ACCEL_DETAIL_INLINE Code flips_for(Code key) const {
        // A branch on the sign would be mispredicted on the CPU.
        const Code sign = key >> (sizeof(Code) == 4 ? 31 : 8 * bytes - 1);
        return static_cast<Code>(flip) ^ (static_cast<Code>(flip_negative) & (0 - sign));
    }
};

template <Number T>
constexpr KeyOrder key_order(bool descends) {
    KeyOrder order{sizeof(T), 0, 0, 0};
    const u64 sign = order.mask() / 2 + 1;
    if constexpr (!std::integral<T>) {
        const int digits = std::same_as<T, Half>       ? 11
                           : std::same_as<T, BFloat16> ? 8
                                                       : std::numeric_limits<T>::digits;
        order.flip_negative = sign - 1;
        order.rotation = (u64{1} << (digits - 1)) - 1;
    }
    order.flip = (std::is_unsigned_v<T> ? 0 : sign) ^ (descends ? order.mask() : 0);
    return order;
}

ACCEL_DETAIL_INLINE u64 load_bits(const void* from, u32 bytes, u64 i) {
    return static_cast<u64>(load_integer(from, {bytes, false, false}, i));
}

ACCEL_DETAIL_INLINE void store_bits(void* to, u32 bytes, u64 i, u64 bits) {
    store_number(to, {bytes, false, false}, i, bits);
}

/// The first of `count` positions that does not come before the needle.
template <class IsBefore>
ACCEL_DETAIL_INLINE u64 search(u64 count, const IsBefore& is_before) {
    u64 first = 0;
    while (count != 0) {
        const u64 half = count / 2;
        const bool goes_on = is_before(first + half);
        first = goes_on ? first + half + 1 : first;
        count = goes_on ? count - half - 1 : half;
    }
    return first;
}

/// Stands for the values of a sort that has none.
struct NoValue {};

/// How to copy an element: as `units` accesses of `unit` bytes, which is 1, 2, 4, 8 or 16.
struct ElementType {
    u32 unit;
    u32 units;

    [[nodiscard]] constexpr u64 bytes() const { return u64{unit} * units; }

    /// to[i] = from[j].
    ACCEL_DETAIL_INLINE void copy(void* to, u64 i, const void* from, u64 j) const {
        if (unit == sizeof(Vector)) {
            for (u32 k = 0; k < units; ++k) {
                static_cast<Vector*>(to)[i * units + k] =
                    static_cast<const Vector*>(from)[j * units + k];
            }
        } else {
            for (u32 k = 0; k < units; ++k) {
                store_bits(to, unit, i * units + k, load_bits(from, unit, j * units + k));
            }
        }
    }
};

/// The widest accesses that the elements' size and their ranges' addresses allow.
template <class... Addresses>
ElementType element_type(std::size_t bytes, const Addresses*... addresses) {
    const u64 low_bits = (bytes | ... | reinterpret_cast<std::uintptr_t>(addresses));
    const u32 unit = u32{1} << std::countr_zero(low_bits | sizeof(Vector));
    return {unit, static_cast<u32>(bytes / unit)};
}

} // namespace accel::detail::algorithms
