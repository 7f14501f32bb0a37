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

/// Whether the result is an error of that kind, with that text in its message.
template <class T>
bool fails(const accel::Result<T>& result, accel::ErrorKind kind, std::string_view text) {
    const bool is_so = !result && result.error().kind() == kind &&
                       result.error().message().find(text) != std::string::npos;
    if (!is_so) {
        MESSAGE((result ? std::string("there was no error") : result.error().message()));
    }
    return is_so;
}

template <class T>
bool is_refused(const accel::Result<T>& result, std::string_view text) {
    return fails(result, accel::ErrorKind::invalid_argument, text);
}

template <class T>
bool panics(const accel::Result<T>& result, std::string_view text) {
    return fails(result, accel::ErrorKind::panic, text);
}

/// For a test of lengths past 2^32. It says that the test is skipped, if it is.
inline bool has_room_for(std::size_t gibibytes) {
    if (is_cpu() || is_emulated() || device().memory_usage().value().free < gibibytes << 30) {
        std::printf("skipped: this needs a real GPU with %zu GiB free\n", gibibytes);
        return false;
    }
    return true;
}

/// Around the edges of a row, a wave and a tile of `tile` elements.
inline std::vector<std::size_t> lengths(std::size_t tile) {
    if (is_slow()) {
        return {0, 1, 131, 5 * tile + 3};
    }
    return {0, 1, 2, 33, 131, tile - 1, tile, tile + 1, 4 * tile, 5 * tile + 3, 1'000'003};
}

/// Calls `check(length, offset)` for aligned and unaligned ranges of many lengths.
template <class Check>
void for_each_range(std::size_t tile, Check check) {
    for (const std::size_t length : lengths(tile)) {
        for (const std::size_t offset : {0UL, 1UL}) {
            CAPTURE(length);
            CAPTURE(offset);
            check(length, offset);
        }
    }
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

/// The positions from which a stable sort takes its results.
template <class Key, class Less>
std::vector<std::size_t> stable_order(const std::vector<Key>& keys, Less less) {
    std::vector<std::size_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
        return less(keys[a], keys[b]) || (!less(keys[b], keys[a]) && a < b);
    });
    return order;
}

template <class T, class Index>
std::vector<T> permuted(const std::vector<T>& values, const std::vector<Index>& order) {
    std::vector<T> result;
    result.reserve(order.size());
    for (const Index from : order) {
        result.push_back(values[static_cast<std::size_t>(from)]);
    }
    return result;
}
