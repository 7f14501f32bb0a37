// Radix sort on the CPU. In each pass, one launch counts the digits of each chunk of the keys, and
// another moves each chunk's keys to their places. A block is one thread, and has one chunk.
#pragma once

#include "digits.hpp"

namespace accel::detail::algorithms {

/// One pass over all the chunks.
struct ChunkPass {
    KeyOrder order;
    u64 count;
    u64 chunk;
    u32 pass;

    [[nodiscard]] u64 first() const { return block_index().x * chunk; }
    [[nodiscard]] u64 end() const { return first() + chunk < count ? first() + chunk : count; }

    /// Calls `visit(i, key, digit)` for the keys of this block's chunk, in order.
    template <class Visit>
    void walk(const void* keys, const Visit& visit) const {
        switch (order.bytes) {
        case 1:
            return walk_as<std::uint8_t, u64>(keys, visit);
        case 2:
            return walk_as<std::uint16_t, u64>(keys, visit);
        case 4:
            return walk_as<u32, u32>(keys, visit);
        default:
            return walk_as<u64, u64>(keys, visit);
        }
    }

private:
    template <class Key, class Code, class Visit>
    void walk_as(const void* keys, const Visit& visit) const {
        // A store of a key could otherwise change these.
        const ChunkPass own = *this;
        for (u64 i = first(), limit = end(); i < limit; ++i) {
            const Key key = static_cast<const Key*>(keys)[i];
            visit(i, key, digit_of(own.order.encode<Code>(key), own.pass));
        }
    }
};

/// `moved` has the number of keys that all passes have moved. A block that the CPU has no memory to
/// start leaves it short. The later passes then count nothing, and so move nothing.
inline void count_chunk(const void* keys, u64* counts, const u64* moved, ChunkPass pass) {
    if constexpr (ACCEL_DETAIL_GPU) {
        return;
    }
    if (*moved != pass.pass * pass.count) {
        return;
    }
    // A run of one digit would otherwise wait for each of its own increments.
    constexpr u32 copies = 4;
    u64 own[copies][radix] = {};
    pass.walk(keys, [&](u64 i, auto /*key*/, u32 digit) { ++own[i % copies][digit]; });
    for (u32 digit = 0; digit < radix; ++digit) {
        counts[block_index().x * radix + digit] =
            own[0][digit] + own[1][digit] + own[2][digit] + own[3][digit];
    }
}

inline void move_chunk(const void* keys, void* to_keys, const void* values, void* to_values,
                       const u64* counts, u64* moved, ChunkPass pass, ElementType value_type) {
    if constexpr (ACCEL_DETAIL_GPU) {
        return;
    }
    u64 next[radix];
    u64 start = 0;
    for (u32 digit = 0; digit < radix; ++digit) {
        for (u32 chunk = 0; chunk < grid_size().x; ++chunk) {
            if (chunk == block_index().x) {
                next[digit] = start;
            }
            start += counts[chunk * radix + digit];
        }
    }
    ACCEL_ASSERT(start == pass.count, "the sort has failed to count its keys");
    const auto move_with = [&](const auto& move_value) {
        pass.walk(keys, [&, to_keys]<class Key>(u64 i, Key key, u32 digit) {
            const u64 at = next[digit]++;
            static_cast<Key*>(to_keys)[at] = key;
            move_value(at, i);
        });
    };
    const auto move_as = [&]<class Value>(const Value* from) {
        move_with([=](u64 at, u64 i) { static_cast<Value*>(to_values)[at] = from[i]; });
    };
    if (value_type.units == 0) {
        move_with([](u64 /*at*/, u64 /*i*/) {});
    } else if (value_type.units == 1 && value_type.unit == 4) {
        move_as(static_cast<const u32*>(values));
    } else if (value_type.units == 1 && value_type.unit == 8) {
        move_as(static_cast<const u64*>(values));
    } else {
        move_with([=](u64 at, u64 i) { value_type.copy(to_values, at, values, i); });
    }
    atomic_add(*moved, pass.end() - pass.first());
}

} // namespace accel::detail::algorithms
