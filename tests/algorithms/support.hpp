#pragma once

#include "kernels.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

inline const accel::Device& device() {
    static const accel::Device opened = accel::Device::open().value();
    return opened;
}

inline bool is_cpu() { return device().info().backend == accel::Backend::cpu; }
inline bool is_emulated() { return device().name().find("emulated") != std::string::npos; }
/// ACCEL_TEST_SMALL is for runs under a slow checker.
inline bool is_slow() { return is_emulated() || std::getenv("ACCEL_TEST_SMALL") != nullptr; }

/// Around the edges of a row, a wave and a tile of `tile` elements.
inline std::vector<std::size_t> lengths(std::size_t tile) {
    if (is_slow()) {
        return {0, 1, 131, 5 * tile + 3};
    }
    return {0, 1, 2, 33, 131, tile - 1, tile, tile + 1, 4 * tile, 5 * tile + 3, 1'000'003};
}

/// Floating-point values are small whole numbers, so that their sums are exact in any order.
template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed = 1) {
    std::mt19937_64 random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        const std::uint64_t bits[2] = {random(), random()};
        if constexpr (std::floating_point<T>) {
            value = static_cast<T>(static_cast<int>(bits[0] % 17) - 8);
        } else {
            std::memcpy(&value, bits, sizeof(T));
        }
        if constexpr (std::same_as<T, Affine>) {
            // An even scale would soon erase all that came before.
            value.scale |= 1;
        }
    }
    return values;
}

/// Values at `offset` in a larger buffer, whose other elements must stay as they are.
template <class T>
class Guarded {
public:
    Guarded(const std::vector<T>& values, std::size_t offset)
        : offset_(offset), before_(random_values<T>(offset + values.size() + 8, 99)) {
        std::ranges::copy(values, before_.data() + offset);
        buffer_ = device().upload(before_).value();
        view = buffer_.view(offset, values.size()).value();
    }

    [[nodiscard]] bool holds(const std::vector<T>& values) const {
        std::vector<T> wanted = before_;
        std::ranges::copy(values, wanted.data() + offset_);
        return buffer_.download().value() == wanted;
    }

    accel::View<T> view;

private:
    std::size_t offset_;
    std::vector<T> before_;
    accel::Buffer<T> buffer_;
};

template <class T, class Op>
std::vector<T> inclusive_reference(std::vector<T> values, Op op) {
    std::partial_sum(values.begin(), values.end(), values.begin(), op);
    return values;
}

template <class T, class Op>
std::vector<T> exclusive_reference(std::vector<T> values, T initial, Op op) {
    values.insert(values.begin(), initial);
    values.pop_back();
    return inclusive_reference(values, op);
}
