// How a block's share of the data, a tile, moves between memory and registers.
//
// Each kernel has two styles. In the cooperative one, a block's threads hold a tile in registers.
// In the serial one a block is a single thread that walks its tile, which suits the CPU: there, a
// barrier or a shuffle costs a switch between fibers.
//
// Kernels take untyped pointers so that one kernel can serve integer types of the same size.
#pragma once

#include <accel/kernel.hpp>

#if ACCEL_DETAIL_GPU
/// An array stays in registers only if all its indices are constants.
#define ACCEL_DETAIL_UNROLL _Pragma("unroll")
#define ACCEL_DETAIL_INLINE [[gnu::always_inline]] inline
#else
#define ACCEL_DETAIL_UNROLL
#define ACCEL_DETAIL_INLINE inline
#endif

#ifdef __NVPTX__
#define ACCEL_DETAIL_LIMIT_REGISTERS(count) ::accel::detail::target::accel_limit_registers(count)
#else
#define ACCEL_DETAIL_LIMIT_REGISTERS(count) static_cast<void>(0)
#endif

namespace accel::detail::algorithms {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u32 block_threads = 256;
inline constexpr u32 min_wave_size = 32;
/// In the serial style a tile has this many elements.
inline constexpr u32 serial_tile = 16384;

/// Tests run the cooperative style on the CPU too, but never for a lambda.
inline bool is_serial() {
#ifdef ACCEL_DETAIL_LAMBDAS
    return ACCEL_DETAIL_GPU == 0;
#else
    return ACCEL_DETAIL_GPU == 0 && block_size().x == 1;
#endif
}

constexpr u64 divide_up(u64 count, u64 step) { return (count + step - 1) / step; }
constexpr u32 at_most(u64 count, u32 limit) {
    return count < limit ? static_cast<u32>(count) : limit;
}

template <class T>
consteval bool check_element() {
    static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
                  "an algorithm's elements must be trivially copyable and default-constructible");
    return true;
}

/// The widest access of either vendor.
using Vector [[gnu::vector_size(16), gnu::may_alias]] = u32;

template <class... T>
bool are_aligned(const T*... pointers) {
    return (reinterpret_cast<std::uintptr_t>(pointers) | ...) % sizeof(Vector) == 0;
}

/// The fewest elements that fill whole Vectors in each type, or 1 if registers cannot hold them.
template <class... T>
consteval u32 row_width() {
    for (u32 width = 1; ((width * sizeof(T) <= 128) && ...); width *= 2) {
        if (((width * sizeof(T) % sizeof(Vector) == 0) && ...)) {
            return width;
        }
    }
    return 1;
}

/// The rows that fill about `registers` registers. A narrow element takes a whole one.
template <class T>
consteval u32 rows_within(u32 registers) {
    const u64 rows = registers / (row_width<T>() * divide_up(sizeof(T), 4));
    return rows == 0 ? 1 : static_cast<u32>(rows);
}

/// Where a thread's rows lie in a tile, in elements.
struct Rows {
    u32 first;
    u32 pitch;

    /// The elements from `first` on. Comparing constant offsets with this takes one register, where
    /// comparing positions with `size` takes one for each element.
    [[nodiscard]] u32 room(u32 size) const { return size > first ? size - first : 0; }
};

/// One thread's part of a tile. The `whole` calls need a full tile at an aligned address.
template <class T, u32 Height, u32 Width>
struct Items {
    static constexpr u32 vectors =
        Width * sizeof(T) % sizeof(Vector) == 0 ? Width * sizeof(T) / sizeof(Vector) : 0;

    T at[Height][Width];

    ACCEL_DETAIL_INLINE void load_whole(const T* tile, Rows rows) {
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < Height; ++row) {
            const T* from = tile + rows.first + row * rows.pitch;
            if constexpr (vectors == 0) {
                at[row][0] = *from;
            } else {
                Vector bits[vectors];
                ACCEL_DETAIL_UNROLL
                for (u32 i = 0; i < vectors; ++i) {
                    bits[i] = reinterpret_cast<const Vector*>(from)[i];
                }
                __builtin_memcpy(static_cast<void*>(at[row]), bits, sizeof bits);
            }
        }
    }

    ACCEL_DETAIL_INLINE void store_whole(T* tile, Rows rows) const {
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < Height; ++row) {
            T* to = tile + rows.first + row * rows.pitch;
            if constexpr (vectors == 0) {
                *to = at[row][0];
            } else {
                Vector bits[vectors];
                __builtin_memcpy(bits, at[row], sizeof bits);
                ACCEL_DETAIL_UNROLL
                for (u32 i = 0; i < vectors; ++i) {
                    reinterpret_cast<Vector*>(to)[i] = bits[i];
                }
            }
        }
    }

    /// Positions from `size` on get `padding`.
    ACCEL_DETAIL_INLINE void load_part(const T* tile, Rows rows, u32 size, const T& padding) {
        const T* from = tile + rows.first;
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < Height * Width; ++i) {
            const u32 offset = i / Width * rows.pitch + i % Width;
            at[i / Width][i % Width] = padding;
            if (offset < rows.room(size)) {
                at[i / Width][i % Width] = from[offset];
            }
        }
    }

    ACCEL_DETAIL_INLINE void store_part(T* tile, Rows rows, u32 size) const {
        T* to = tile + rows.first;
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < Height * Width; ++i) {
            const u32 offset = i / Width * rows.pitch + i % Width;
            if (offset < rows.room(size)) {
                to[offset] = at[i / Width][i % Width];
            }
        }
    }
};

} // namespace accel::detail::algorithms
