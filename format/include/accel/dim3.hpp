#pragma once

#include <cstdint>

namespace accel {

/// A size or a position along three axes.
struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

} // namespace accel
