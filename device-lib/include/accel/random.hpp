// Random numbers for kernels and host code.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

namespace accel {

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw. It needs no memory and no setting up: make one
/// where it is needed, with the thread's or the particle's number as its stream. It works with the
/// distributions of <random>. All that its own members return has the same bits on every device.
///
///     accel::Philox random(seed, i);
///     x[i] = random.uniform();
///     v[i] = random.normal<double>();
class Philox {
public:
    using result_type = std::uint32_t;

    /// Each seed has 2^64 independent streams. One is made of 2^64 blocks of four words, and this
    /// starts at the block `counter`.
    constexpr explicit Philox(std::uint64_t seed, std::uint64_t stream = 0,
                              std::uint64_t counter = 0)
        : seed_(seed), stream_(stream), counter_(counter) {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }

    constexpr result_type operator()() {
        if (left_ == 0) {
            make_block();
        }
        // An index into the words would take them out of a GPU's registers.
        const result_type word = words_[0];
        words_[0] = words_[1];
        words_[1] = words_[2];
        words_[2] = words_[3];
        --left_;
        return word;
    }

    /// Skips that many words, in constant time.
    constexpr void discard(std::uint64_t count) {
        if (count > left_) {
            count -= left_;
            counter_ += count / 4;
            count %= 4;
            left_ = 0;
        }
        for (; count > 0; --count) {
            (*this)();
        }
    }

    /// From 0 up to 1, which it never is. A float takes one word, and a double two.
    template <std::floating_point T = float>
    constexpr T uniform() {
        static_assert(sizeof(T) <= 8, "a GPU has no type that is wider than double");
        if constexpr (sizeof(T) == 4) {
            return static_cast<T>((*this)() >> 8) * 0x1p-24F;
        } else {
            const std::uint64_t high = (*this)();
            return static_cast<T>((high << 32 | (*this)()) >> 11) * 0x1p-53;
        }
    }

    /// With mean 0 and deviation 1, by Box and Muller's method. It takes two uniform draws.
    template <std::floating_point T = float>
    T normal() {
        const T square = -2 * logarithm(1 - uniform<T>());
        constexpr auto pi = static_cast<T>(3.14159265358979323846);
        const T angle = (uniform<T>() - T{0.5}) * pi;
        if constexpr (sizeof(T) == 4) {
            return __builtin_sqrtf(square) * sine(angle);
        } else {
            return __builtin_sqrt(square) * sine(angle);
        }
    }

private:
    constexpr void make_block() {
        const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
        std::uint32_t a = low(counter_);
        std::uint32_t b = low(counter_ >> 32);
        std::uint32_t c = low(stream_);
        std::uint32_t d = low(stream_ >> 32);
        for (std::uint32_t round = 0; round < 10; ++round) {
            const std::uint64_t first = std::uint64_t{a} * 0xD2511F53;
            const std::uint64_t second = std::uint64_t{c} * 0xCD9E8D57;
            a = low(second >> 32) ^ b ^ (low(seed_) + round * 0x9E3779B9);
            c = low(first >> 32) ^ d ^ (low(seed_ >> 32) + round * 0xBB67AE85);
            b = low(second);
            d = low(first);
        }
        words_[0] = a;
        words_[1] = b;
        words_[2] = c;
        words_[3] = d;
        left_ = 4;
        ++counter_;
    }

    // Each vendor's log and sin round in their own way. These use only what IEEE 754 fixes, and
    // leave a compiler no product to fuse.

    static float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
    static double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

    /// For a normal number that is above 0.
    template <class T>
    static T logarithm(T x) {
        using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
        constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
        constexpr auto root_of_half = std::bit_cast<Bits>(static_cast<T>(0.70710678118654752));
        const Bits exponent = (std::bit_cast<Bits>(x) - root_of_half) >> fraction_bits;
        const T near_one = std::bit_cast<T>(std::bit_cast<Bits>(x) - (exponent << fraction_bits));
        // Its logarithm is twice the inverse hyperbolic tangent of this.
        const T ratio = (near_one - 1) / (near_one + 1);
        T series = 0;
        for (int n = sizeof(T) == 4 ? 9 : 21; n > 0; n -= 2) {
            series = fused(series, ratio * ratio, 2 / static_cast<T>(n));
        }
        return fused(static_cast<T>(exponent), static_cast<T>(0.69314718055994531), series * ratio);
    }

    /// Within a quarter turn of 0.
    template <class T>
    static T sine(T x) {
        T series = 1;
        for (int n = sizeof(T) == 4 ? 13 : 21; n > 1; n -= 2) {
            series = fused(series, x * x * (-1 / static_cast<T>(n * (n - 1))), T{1});
        }
        return series * x;
    }

    std::uint64_t seed_;
    std::uint64_t stream_;
    std::uint64_t counter_;
    std::uint32_t words_[4] = {};
    std::uint32_t left_ = 0;
};

} // namespace accel
