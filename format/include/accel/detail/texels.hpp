// What a kernel and a backend know of a texture.
#pragma once

#include <accel/detail/wire.hpp>
#include <accel/sampling.hpp>

namespace accel::detail {

enum class ChannelKind : std::uint8_t { floating, unsigned_integer, signed_integer };

struct TexelFormat {
    ChannelKind kind = ChannelKind::floating;
    std::uint8_t channel_bytes = 0;
    std::uint8_t channels = 0;

    [[nodiscard]] constexpr u32 bytes() const { return u32{channel_bytes} * channels; }
    /// Narrow integers stand for fractions, from 0 or -1 to 1.
    [[nodiscard]] constexpr bool gives_floats() const {
        return kind == ChannelKind::floating || channel_bytes < 4;
    }
};

struct Texels {
    /// The handle for reads and writes of single texels. Without texture units it is the address of
    /// the texels, which are packed with x varying fastest.
    u64 surface = 0;
    /// The handles for sampling, where there are texture units and the format allows it.
    u64 float_sampler = 0;
    u64 integer_sampler = 0;
    u32 size[3]{};
    std::uint8_t rank = 0;
    TexelFormat format;
    Sampling sampling;

    [[nodiscard]] constexpr bool gives_integers() const {
        return format.kind != ChannelKind::floating && sampling.filter == Filter::nearest;
    }
};

} // namespace accel::detail
