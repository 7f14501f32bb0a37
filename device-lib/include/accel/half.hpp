// 16-bit floats. An expression of them is computed as float, and rounds to nearest even when it is
// assigned or converted back: once, from whatever type. A single +, -, * or / therefore gives the
// same bits as 16-bit hardware.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace accel {
namespace detail {

/// A number, or something that converts to one, which a float may not hold exactly.
template <class T>
concept WiderThanFloat = requires(const T& value) {
    static_cast<float>(+value);
    requires !std::is_class_v<decltype(+value)> && !std::is_same_v<decltype(+value), float>;
};

/// Rounds towards zero, and sets the last bit if that lost anything. Rounding the result to fewer
/// digits is then the same as rounding `value` to them.
template <class T>
constexpr float round_to_odd(T value) {
    if constexpr (T{1} / 2 != 0) {
        const auto nearest = static_cast<float>(value);
        const auto kept = static_cast<T>(nearest);
        const bool is_beyond = value > 0 ? kept > value : kept < value;
        const std::uint32_t bits = std::bit_cast<std::uint32_t>(nearest) - (is_beyond ? 1U : 0U);
        return std::bit_cast<float>(bits | (kept < value || kept > value ? 1U : 0U));
    } else {
        using Size = std::conditional_t<(sizeof(T) > 8), __uint128_t, std::uint64_t>;
        const bool is_negative = value != 0 && !(value > 0);
        const Size size = is_negative ? 0 - static_cast<Size>(value) : static_cast<Size>(value);
        const auto high = static_cast<std::uint64_t>(size >> 32 >> 32);
        const int width = high != 0 ? 128 - std::countl_zero(high)
                                    : 64 - std::countl_zero(static_cast<std::uint64_t>(size));
        const int lost = width > 24 ? width - 24 : 0;
        const auto kept =
            static_cast<std::uint32_t>(size >> lost) | (size >> lost << lost != size ? 1U : 0U);
        const auto unit = std::bit_cast<float>(static_cast<std::uint32_t>(127 + lost) << 23);
        return static_cast<float>(kept) * (is_negative ? -unit : unit);
    }
}

/// What can stand on the right of an assignment to a 16-bit float.
template <class T>
concept Number = std::is_arithmetic_v<T> || requires { typename T::IsNarrowFloat; };

} // namespace detail

// These are templates, so that a program's own operators are preferred.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_UPDATE(Type, op)                                                              \
    template <detail::Number T>                                                                    \
    constexpr Type& operator op##=(T other) {                                                      \
        return *this = Type(static_cast<float>(*this) op(+other));                                 \
    }
#define ACCEL_DETAIL_ASSIGNMENTS(Type)                                                             \
    using IsNarrowFloat = void;                                                                    \
    template <detail::Number T>                                                                    \
        requires(!std::is_same_v<T, Type>)                                                         \
    constexpr Type& operator=(T other) {                                                           \
        return *this = Type(+other);                                                               \
    }                                                                                              \
    ACCEL_DETAIL_UPDATE(Type, +)                                                                   \
    ACCEL_DETAIL_UPDATE(Type, -)                                                                   \
    ACCEL_DETAIL_UPDATE(Type, *)                                                                   \
    ACCEL_DETAIL_UPDATE(Type, /)
// NOLINTEND(bugprone-macro-parentheses)

/// IEEE binary16, laid out as CUDA's and HIP's __half.
struct Half {
    std::uint16_t bits;

    Half() = default;
    constexpr explicit Half(float value) : bits(narrow(value)) {}
    template <detail::WiderThanFloat T>
    constexpr explicit Half(const T& value) : Half(detail::round_to_odd(+value)) {}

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

    ACCEL_DETAIL_ASSIGNMENTS(Half)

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
    template <detail::WiderThanFloat T>
    constexpr explicit BFloat16(const T& value) : BFloat16(detail::round_to_odd(+value)) {}

    constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

    using IsBFloat16 = void;
    ACCEL_DETAIL_ASSIGNMENTS(BFloat16)

    friend constexpr float format_as(BFloat16 value) { return value; }

private:
    static constexpr std::uint16_t narrow(std::uint32_t wide) {
        const bool is_nan = (wide & 0x7fff'ffffU) > 0x7f80'0000U;
        return static_cast<std::uint16_t>(
            (is_nan ? wide | 0x40'0000U : wide + 0x7fffU + (wide >> 16 & 1U)) >> 16);
    }
};

#undef ACCEL_DETAIL_ASSIGNMENTS
#undef ACCEL_DETAIL_UPDATE

} // namespace accel
