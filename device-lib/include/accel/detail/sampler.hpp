// Reading and writing texels: with NVIDIA's texture units, or else in plain memory. Each form has
//
//   sample<Result, Rank, N>    the first N channels at a point, as floats or as 32-bit integers
//   load_texel, store_texel    one texel, whose position the caller has checked
#pragma once

#include <accel/detail/texels.hpp>
#include <accel/vector.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail {

template <class T>
struct Coordinates {
    T along[3];
};

#ifdef __NVPTX__

// NOLINTBEGIN(bugprone-branch-clone): it does not compare the text of assembly.

/// Expands `instruction(geometry, coordinates)` for the rank. The coordinates are %5 to %7.
#define ACCEL_DETAIL_FOR_RANK(instruction)                                                         \
    if constexpr (Rank == 1) {                                                                     \
        instruction("1d", "[%4, {%5}]");                                                           \
    } else if constexpr (Rank == 2) {                                                              \
        instruction("2d", "[%4, {%5, %6}]");                                                       \
    } else {                                                                                       \
        instruction("3d", "[%4, {%5, %6, %7, %7}]");                                               \
    }

template <class Result, std::size_t Rank, std::size_t N>
Vector<Result, N> sample(const Texels& texels, TexelFormat /*format*/, Coordinates<float> at) {
    Result all[4];
#define ACCEL_DETAIL_TEX(type, constraint, handle, geometry, place)                                \
    asm("tex." geometry ".v4." type ".f32 {%0, %1, %2, %3}, " place ";"                            \
        : constraint(all[0]), constraint(all[1]), constraint(all[2]), constraint(all[3])           \
        : "l"(texels.handle), "f"(at.along[0]), "f"(at.along[1]), "f"(at.along[2]))
#define ACCEL_DETAIL_FLOATS(...) ACCEL_DETAIL_TEX("f32", "=f", float_sampler, __VA_ARGS__)
#define ACCEL_DETAIL_WORDS(...) ACCEL_DETAIL_TEX("u32", "=r", integer_sampler, __VA_ARGS__)
    if constexpr (std::is_same_v<Result, float>) {
        ACCEL_DETAIL_FOR_RANK(ACCEL_DETAIL_FLOATS)
    } else {
        ACCEL_DETAIL_FOR_RANK(ACCEL_DETAIL_WORDS)
    }
    Vector<Result, N> first;
    for (std::size_t i = 0; i < N; ++i) {
        first.elements[i] = all[i];
    }
    return first;
}

/// Expands `instruction(form, registers, coordinates, widening)` for a texel of type T. One of
/// under 4 bytes passes through the register `low`.
#define ACCEL_DETAIL_FOR_SIZE(instruction, geometry, place)                                        \
    if constexpr (sizeof(T) == 1) {                                                                \
        instruction(geometry ".b8", "{low}", place, "cvt.u32.u16 %0, low;");                       \
    } else if constexpr (sizeof(T) == 2) {                                                         \
        instruction(geometry ".b16", "{low}", place, "cvt.u32.u16 %0, low;");                      \
    } else if constexpr (sizeof(T) == 4) {                                                         \
        instruction(geometry ".b32", "{%0}", place, "");                                           \
    } else if constexpr (sizeof(T) == 8) {                                                         \
        instruction(geometry ".v2.b32", "{%0, %1}", place, "");                                    \
    } else {                                                                                       \
        instruction(geometry ".v4.b32", "{%0, %1, %2, %3}", place, "");                            \
    }
#define ACCEL_DETAIL_SURFACE                                                                       \
    "l"(texels.surface), "r"(at.along[0] * u32{sizeof(T)}), "r"(at.along[1]), "r"(at.along[2])

template <class T, std::size_t Rank>
T load_texel(const Texels& texels, Coordinates<u32> at) {
    u32 words[4];
#define ACCEL_DETAIL_SULD(form, registers, place, widen)                                           \
    asm volatile("{ .reg .b16 low; suld.b." form ".zero " registers ", " place "; " widen " }"     \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                  \
                 : ACCEL_DETAIL_SURFACE                                                            \
                 : "memory")
#define ACCEL_DETAIL_LOAD(...) ACCEL_DETAIL_FOR_SIZE(ACCEL_DETAIL_SULD, __VA_ARGS__)
    ACCEL_DETAIL_FOR_RANK(ACCEL_DETAIL_LOAD)
    T texel;
    __builtin_memcpy(static_cast<void*>(&texel), words, sizeof(T));
    return texel;
}

template <class T, std::size_t Rank>
void store_texel(const Texels& texels, Coordinates<u32> at, T texel) {
    u32 words[4] = {};
    __builtin_memcpy(words, &texel, sizeof(T));
#define ACCEL_DETAIL_SUST(form, registers, place, widen)                                           \
    asm volatile(                                                                                  \
        "{ .reg .b16 low; cvt.u16.u32 low, %0; sust.b." form ".zero " place ", " registers "; }"   \
        :                                                                                          \
        : "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), ACCEL_DETAIL_SURFACE         \
        : "memory")
#define ACCEL_DETAIL_STORE(...) ACCEL_DETAIL_FOR_SIZE(ACCEL_DETAIL_SUST, __VA_ARGS__)
    ACCEL_DETAIL_FOR_RANK(ACCEL_DETAIL_STORE)
}

// NOLINTEND(bugprone-branch-clone)

#else

/// Counted in texels.
inline u64 texel_offset(const Texels& texels, Coordinates<u32> at) {
    return (u64{at.along[2]} * texels.size[1] + at.along[1]) * texels.size[0] + at.along[0];
}

/// CUDA's surfaces take a texel for any type of its size, so it is only ever copied as bytes.
template <class T>
void* texel_address(const Texels& texels, Coordinates<u32> at) {
    return __builtin_assume_aligned(reinterpret_cast<T*>(texels.surface) + texel_offset(texels, at),
                                    sizeof(T));
}

template <class T, std::size_t Rank>
T load_texel(const Texels& texels, Coordinates<u32> at) {
    T texel;
    __builtin_memcpy(static_cast<void*>(&texel), texel_address<T>(texels, at), sizeof(T));
    return texel;
}

template <class T, std::size_t Rank>
void store_texel(const Texels& texels, Coordinates<u32> at, T texel) {
    __builtin_memcpy(texel_address<T>(texels, at), &texel, sizeof(T));
}

/// `offset` counts channels. Result is float or u32.
template <class Result>
Result load_channel(const Texels& texels, TexelFormat format, u64 offset) {
    const auto load = [&]<class T>(T /*type*/) {
        T value;
        __builtin_memcpy(&value, reinterpret_cast<const T*>(texels.surface) + offset, sizeof value);
        return value;
    };
    const u32 bits = format.channel_bytes == 1   ? load(std::uint8_t{})
                     : format.channel_bytes == 2 ? load(std::uint16_t{})
                                                 : load(u32{});
    const bool is_signed = format.kind == ChannelKind::signed_integer;
    const int spare = 32 - 8 * format.channel_bytes;
    const int number =
        is_signed ? static_cast<int>(bits << spare) >> spare : static_cast<int>(bits);
    if constexpr (!std::is_same_v<Result, float>) {
        return static_cast<u32>(number);
    } else if (format.kind == ChannelKind::floating) {
        return spare == 0 ? std::bit_cast<float>(bits)
                          : std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    } else {
        const auto largest = static_cast<float>(~0U >> (spare + (is_signed ? 1 : 0)));
        const float fraction = static_cast<float>(number) / largest;
        return fraction < -1 ? -1 : fraction;
    }
}

/// The two texels around a coordinate. One that lies in the border is -1.
struct Neighbours {
    int texel[2];
    /// The share of the second.
    float weight;
};

inline Neighbours find_neighbours(const Texels& texels, std::size_t axis, float x) {
    const Sampling& sampling = texels.sampling;
    const Address address = sampling.address.along[axis];
    const auto size = static_cast<int>(texels.size[axis]);
    if (address == Address::wrap) {
        x -= __builtin_floorf(x);
    } else if (address == Address::mirror) {
        x = __builtin_fabsf(x - 2 * __builtin_floorf(0.5F * x + 0.5F));
    }
    x = __builtin_isnan(x) ? 0 : sampling.normalized ? x * static_cast<float>(size) : x;
    x -= sampling.filter == Filter::linear ? 0.5F : 0;
    // Further out nothing changes, and an int could not hold it.
    const auto beyond = static_cast<float>(size);
    x = x < -2 ? -2 : x > beyond ? beyond : x;
    const float whole = __builtin_floorf(x);
    const auto locate = [&](int at) {
        if (at >= 0 && at < size) {
            return at;
        }
        return address == Address::border               ? -1
               : (at < 0) == (address == Address::wrap) ? size - 1
                                                        : 0;
    };
    return {{locate(static_cast<int>(whole)), locate(static_cast<int>(whole) + 1)}, x - whole};
}

template <class Result, std::size_t Rank, std::size_t N>
Vector<Result, N> sample(const Texels& texels, TexelFormat format, Coordinates<float> at) {
    Neighbours around[Rank];
    for (std::size_t axis = 0; axis < Rank; ++axis) {
        around[axis] = find_neighbours(texels, axis, at.along[axis]);
    }
    // A bit of `corner` chooses each axis's neighbour.
    const auto load = [&](u32 corner) {
        Vector<Result, N> texel{};
        Coordinates<u32> position{};
        for (std::size_t axis = 0; axis < Rank; ++axis) {
            const int index = around[axis].texel[corner >> axis & 1];
            if (index < 0) {
                return texel;
            }
            position.along[axis] = static_cast<u32>(index);
        }
        const u64 first = texel_offset(texels, position) * format.channels;
        for (std::size_t channel = 0; channel < N; ++channel) {
            texel.elements[channel] = load_channel<Result>(texels, format, first + channel);
        }
        return texel;
    };
    if constexpr (std::is_same_v<Result, float>) {
        if (texels.sampling.filter == Filter::linear) {
            Vector<float, N> sum{};
            for (u32 corner = 0; corner < 1U << Rank; ++corner) {
                float weight = 1;
                for (std::size_t axis = 0; axis < Rank; ++axis) {
                    const float share = around[axis].weight;
                    weight *= (corner >> axis & 1) != 0 ? share : 1 - share;
                }
                // A texel with no share must not spread its NaN or its infinity.
                sum += weight != 0 ? load(corner) * weight : Vector<float, N>{};
            }
            return sum;
        }
    }
    return load(0);
}

#endif

} // namespace accel::detail

ACCEL_DETAIL_END_INLINE
