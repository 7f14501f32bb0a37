// 16-bit floats, for storage. They convert to float for arithmetic, and round to nearest even on
// the way back.
#pragma once

#include <bit>
#include <cstdint>

namespace accel {

/// IEEE binary16, laid out as CUDA's and HIP's __half.
struct Half {
    std::uint16_t bits;

    Half() = default;
    constexpr explicit Half(float value) : bits(narrow(value)) {}

    constexpr operator float() const {
#if defined(__NVPTX__) || defined(__AMDGCN__)
        return std::bit_cast<_Float16>(bits);
#else
        const std::uint32_t sign = (bits & 0x8000U) << 16;
        const std::uint32_t rest = (bits & 0x7fffU) << 13;
        if ((bits & 0x7c00U) == 0x7c00U) {
            return std::bit_cast<float>(sign | 0x7f80'0000U | rest);
        }
        return std::bit_cast<float>(sign | rest) * 0x1p112F;
#endif
    }

    friend constexpr float format_as(Half value) { return value; }

private:
    static constexpr std::uint16_t narrow(float value) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
        return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
#else
        const auto wide = std::bit_cast<std::uint32_t>(value);
        const std::uint32_t size = wide & 0x7fff'ffffU;
        std::uint32_t rest = 0;
        if (size >= 0x4780'0000U) {
            rest = size > 0x7f80'0000U ? 0x7e00U : 0x7c00U;
        } else if (size < 0x3880'0000U) {
            // Adding a half leaves the subnormal's rounded bits at the bottom of the float.
            rest = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ffU;
        } else {
            rest = (size - 0x3800'0000U + 0xfffU + (size >> 13 & 1U)) >> 13;
        }
        return static_cast<std::uint16_t>((wide >> 16 & 0x8000U) | rest);
#endif
    }
};

/// The upper half of a float.
struct BFloat16 {
    std::uint16_t bits;

    BFloat16() = default;
    constexpr explicit BFloat16(float value) : bits(narrow(std::bit_cast<std::uint32_t>(value))) {}

    constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

    friend constexpr float format_as(BFloat16 value) { return value; }

private:
    static constexpr std::uint16_t narrow(std::uint32_t wide) {
        const bool is_nan = (wide & 0x7fff'ffffU) > 0x7f80'0000U;
        return static_cast<std::uint16_t>(
            (is_nan ? wide | 0x40'0000U : wide + 0x7fffU + (wide >> 16 & 1U)) >> 16);
    }
};

} // namespace accel
