// Functions on the standard library whose results a kernel and the host must agree on.
#pragma once

#include <accel/kernel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace kernels {

/// Depends on every value and on their order.
template <class Range>
double digest(Range&& values) {
    std::uint32_t state = 0;
    for (const auto value : values) {
        state = state * 31 + static_cast<std::uint32_t>(value);
    }
    return state;
}

inline double use_algorithms(unsigned seed) {
    std::vector<unsigned> values(24 + seed % 5);
    std::iota(values.begin(), values.end(), seed);
    std::ranges::transform(values, values.begin(), [](unsigned x) { return x * 2654435761U % 97; });
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    values.push_back(static_cast<unsigned>(std::ranges::lower_bound(values, 50U) - values.begin()));
    std::rotate(values.begin(), values.begin() + 3, values.end());
    std::partial_sum(values.begin(), values.end(), values.begin());
    values.push_back(std::gcd(seed + 12, 18U));
    return digest(std::span(values).subspan(1) |
                  std::views::filter([](unsigned x) { return x % 3 != 0; }) |
                  std::views::transform([](unsigned x) { return x * x; }) | std::views::reverse);
}

inline double use_strings(unsigned seed) {
    std::string text = "thread " + std::to_string(seed * 12345);
    text += std::string(20 + seed % 3, 'z');
    text.insert(3, "--");
    text.replace(text.find("ead"), 2, "EA");
    return digest(text.substr(1)) + (text < "thr" ? 1 : 0);
}

inline double use_c_strings(unsigned seed) {
    char text[48];
    std::memset(text, 'a' + static_cast<int>(seed % 26), sizeof text);
    text[8 + seed % 4] = '\0';
    char other[48];
    std::strncpy(other, text, sizeof other);
    std::strcat(other, "-needle-");
    std::strncat(other, text, 2);
    std::memmove(other + 1, other, std::strlen(other) + 1);
    std::strcpy(text + 20, other + 4);
    std::memcpy(text, other + 9, 2 + seed % 3);
    const std::array<long, 10> results{std::strchr(other, '-') - other,
                                       std::strrchr(other, '-') - other,
                                       std::strstr(other, "needle") - other,
                                       static_cast<const char*>(std::memchr(text, 0, sizeof text)) -
                                           text,
                                       static_cast<long>(std::strspn(other, text)),
                                       static_cast<long>(std::strcspn(other, "-")),
                                       std::strcmp(text, other) < 0,
                                       std::strncmp(text, other, 3) > 0,
                                       std::memcmp(text + 20, other + 4, 5 + seed % 2) == 0,
                                       static_cast<long>(digest(text))};
    return digest(results);
}

struct Animal {
    virtual ~Animal() = default;
    [[nodiscard]] virtual unsigned legs() const { return 4; }
};

struct Bird : Animal {
    [[nodiscard]] unsigned legs() const override { return 2; }
};

inline double use_vocabulary(unsigned seed) {
    std::variant<unsigned, double> either = seed;
    if (seed % 2 == 0) {
        either = seed * 1.5;
    }
    const auto maybe = seed % 3 == 0 ? std::optional(seed) : std::nullopt;
    const auto [first, second] = std::max(std::tuple(seed % 4, 1U), std::tuple(2U, seed));
    const auto animal = seed % 2 == 0 ? std::make_unique<Animal>() : std::make_unique<Bird>();
    const unsigned bits = seed * 2654435761U;
    return digest(
        std::array{std::visit([](auto x) { return static_cast<unsigned>(x * 2); }, either),
                   maybe.value_or(77), first, second, animal->legs(), std::rotl(bits, 5),
                   static_cast<unsigned>(std::popcount(bits) + std::countl_zero(bits)),
                   std::bit_ceil(seed), std::bit_cast<unsigned>(static_cast<float>(seed))});
}

inline double use_complex(unsigned seed) {
    const std::complex<double> z(0.25 * (seed % 8), 1.5);
    const std::complex<double> w = std::exp(z) * z / (z + 2.0) + std::sqrt(z) + std::log(z);
    return std::abs(w) + std::arg(w) + std::norm(std::polar(2.0, z.real()) + z);
}

inline double use_random(unsigned seed) {
    std::mt19937 twister(seed);
    std::minstd_rand small(seed + 1);
    double sum = std::uniform_int_distribution(1, 1000)(twister);
    sum += std::uniform_real_distribution(0.0, 1.0)(twister);
    return sum + std::normal_distribution(0.0, 1.0)(small);
}

/// Keeps 64 bytes of stack for each level.
[[gnu::noinline]] inline unsigned descend(unsigned depth) {
    volatile unsigned frame[16];
    frame[depth % 16] = depth;
    const unsigned below = depth == 0 ? 0 : descend(depth - 1);
    return below + frame[depth % 16];
}

inline double use_recursion(unsigned seed) { return descend(50 + seed % 10); }

template <double (*F)(unsigned)>
void evaluate(accel::Span<double> out) {
    out[accel::index()] = F(static_cast<unsigned>(accel::index()));
}
ACCEL_KERNEL(evaluate<use_algorithms>);
ACCEL_KERNEL(evaluate<use_strings>);
ACCEL_KERNEL(evaluate<use_c_strings>);
ACCEL_KERNEL(evaluate<use_vocabulary>);
ACCEL_KERNEL(evaluate<use_complex>);
ACCEL_KERNEL(evaluate<use_random>);
ACCEL_KERNEL(evaluate<use_recursion>);

} // namespace kernels
