// How a texture is read between and beyond its texels.
#pragma once

#include <cstdint>

namespace accel {

enum class Filter : std::uint8_t {
    nearest,
    /// Blends the 2, 4 or 8 texels around the point.
    linear,
};

/// What lies beyond a texture's edge.
enum class Address : std::uint8_t {
    /// The texel at the edge.
    clamp,
    /// Zeros.
    border,
    /// The texture again. This and `mirror` need normalized coordinates.
    wrap,
    mirror,
};

namespace detail {

/// One Address for all axes, or `{x, y}` or `{x, y, z}`.
struct Addresses {
    Address along[3];

    constexpr Addresses(Address all = Address::clamp) : along{all, all, all} {}
    constexpr Addresses(Address x, Address y, Address z = Address::clamp) : along{x, y, z} {}
};

} // namespace detail

struct Sampling {
    Filter filter = Filter::nearest;
    detail::Addresses address{};
    /// Each coordinate runs from 0 to 1 across the texture, and not from 0 to its size.
    bool normalized = false;
};

} // namespace accel
