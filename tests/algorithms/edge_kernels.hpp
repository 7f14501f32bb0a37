// Kernels and operators for threads that end early, for NaNs and for mixed widths.
#pragma once

#include <accel/algorithms.hpp>

/// A number with a mark that arbitrary bits lack.
struct Sealed {
    static constexpr std::uint32_t mark = 0x5ea1'ed00;
    std::uint32_t value;
    std::uint32_t seal;
    bool operator==(const Sealed&) const = default;
};

/// Panics when a sum reaches `limit`, and counts the operands that come from no input.
struct AddBelow {
    std::uint32_t limit;
    std::uint32_t* garbage;

    Sealed operator()(const Sealed& a, const Sealed& b) const {
        if (a.seal != Sealed::mark || b.seal != Sealed::mark) {
            accel::atomic_add(*garbage, 1);
        }
        ACCEL_ASSERT(a.value + b.value < limit);
        return {a.value + b.value, Sealed::mark};
    }
};

ACCEL_SCAN(Sealed, AddBelow);
ACCEL_REDUCE(Sealed, AddBelow);

inline void always_panics() { accel::panic("unrelated"); }
ACCEL_KERNEL(always_panics);

inline void sealed_in_block(const Sealed* in, AddBelow op, Sealed* out) {
    out[accel::index()] = accel::block_exclusive_scan(in[accel::index()], in[0], op);
}
ACCEL_KERNEL(sealed_in_block);

/// Appends digits in base 3, modulo 2^32, so that a lost or reordered operand shows.
struct Digits {
    std::uint32_t value;
    std::uint32_t scale;
    bool operator==(const Digits&) const = default;
};

struct Append {
    Digits operator()(Digits a, Digits b) const {
        return {a.value * b.scale + b.value, a.scale * b.scale};
    }
};

struct Remaining {
    int count;
    Digits inclusive;
    Digits exclusive;
    bool operator==(const Remaining&) const = default;
};

/// The threads whose entry of `stays` is 0 return before the block algorithms.
inline void among_remaining(const int* stays, Remaining* out) {
    const auto i = static_cast<std::uint32_t>(accel::index());
    if (stays[i] == 0) {
        return;
    }
    out[i].count = accel::block_reduce(1);
    out[i].inclusive = accel::block_inclusive_scan(Digits{i, 3}, Append{});
    out[i].exclusive = accel::block_exclusive_scan(Digits{i, 3}, {7, 3}, Append{});
}
ACCEL_KERNEL(among_remaining);

ACCEL_REDUCE(accel::Half, accel::Min);
ACCEL_SCAN(float, accel::Max);

inline void extremes_in_block(const float* in, float* least, float* greatest_so_far) {
    const auto i = accel::index();
    least[i] = accel::block_reduce(in[i], accel::Min{});
    greatest_so_far[i] = accel::block_inclusive_scan(accel::BFloat16(in[i]), accel::Max{});
}
ACCEL_KERNEL(extremes_in_block);

inline void atomic_extremes(const float* in, float* least_and_greatest) {
    accel::atomic_min(least_and_greatest[0], in[accel::index()]);
    accel::atomic_max(least_and_greatest[1], in[accel::index()]);
}
ACCEL_KERNEL(atomic_extremes);

inline void wide_offsets(int size, std::int64_t* out) {
    out[accel::index()] = accel::block_exclusive_scan(size, std::int64_t{1} << 40);
}
ACCEL_KERNEL(wide_offsets);
