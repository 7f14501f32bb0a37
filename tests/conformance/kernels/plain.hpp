// Kernels that neither print nor allocate, so their file reserves no ring and no heap.
#pragma once

#include <accel/kernel.hpp>

#include <atomic>

namespace kernels {

using accel::Span;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

// iota and increment run on two devices at once, so their arguments have no padding: a stand-in
// takes any word that points into an allocation for a pointer, whatever padding completes it.

inline void iota(Span<int> out, std::int64_t first) {
    out[accel::index()] = static_cast<int>(first) + static_cast<int>(accel::index());
}
ACCEL_KERNEL(iota);

inline constexpr int add_line = __LINE__ + 4;

inline void add(Span<const int> a, std::span<const int> b, int* out) {
    const auto i = accel::index();
    out[i] = a[i] + b[i];
}
ACCEL_KERNEL(add);

inline void store_word(u32 word, Span<u32> out) { out[0] = word; }
ACCEL_KERNEL(store_word);

inline void distance(const int* begin, const int* end, Span<std::ptrdiff_t> out) {
    out[0] = end - begin;
}
ACCEL_KERNEL(distance);

template <class T>
void increment(Span<T> values, double step) {
    values[accel::index()] += static_cast<T>(step);
}
ACCEL_KERNEL(increment<int>);
ACCEL_KERNEL(increment<double>);

struct Padded {
    char tag;
    double weight;
    short counts[3];
    Span<const int> values;
};

inline void mix(char letter, const Padded& padded, bool flag, u64 wide, Span<double> out) {
    out[0] = letter + padded.tag + padded.weight + padded.counts[2] + padded.values[1] +
             (flag ? 1000 : 0) + static_cast<double>(wide >> 40);
}
ACCEL_KERNEL(mix);

inline void poke(Span<std::uint8_t> bytes, u64 at) { ++bytes[at]; }
ACCEL_KERNEL(poke);

/// Counts every 2^16th thread in out[0], and leaves the highest index in out[1].
inline void count_threads(Span<u64> out) {
    if (accel::index() % 65536 == 0) {
        accel::atomic_add(out[0], 1);
    }
    if (accel::index() + 2 >= accel::thread_count()) {
        accel::atomic_max(out[1], accel::index());
    }
}
ACCEL_KERNEL(count_threads);

struct Position {
    accel::Dim3 thread, block, block_size, grid_size;
    u64 threads, block_rank;
    u32 thread_rank, lane, wave_size, visits;
};

inline void locate(Span<Position> out) {
    Position& mine = out[accel::index()];
    mine = {accel::thread_index(), accel::block_index(), accel::block_size(),  accel::grid_size(),
            accel::thread_count(), accel::block_rank(),  accel::thread_rank(), accel::lane(),
            accel::wave_size(),    mine.visits + 1};
}
ACCEL_KERNEL(locate);

inline void stride(Span<int> out) {
    for (const u64 i : accel::grid_stride(out.size())) {
        out[i] += static_cast<int>(i);
    }
}
ACCEL_KERNEL_BOUNDED(64, stride);

/// Reverses each block of 96 and negates it, through two arrays of one type.
inline void reverse_blocks(Span<int> values) {
    const auto first = accel::shared<int, 96>();
    const auto second = accel::shared<int, 96>();
    const u32 rank = accel::thread_rank();
    first[rank] = values[accel::index()];
    second[rank] = 2 * first[rank];
    accel::barrier();
    values[accel::index()] = first[95 - rank] - second[95 - rank];
}
ACCEL_KERNEL(reverse_blocks);

/// Writes every `step`th word of the dynamic shared memory, from its end, and sums them.
inline void sum_dynamic(u32 step, Span<u64> sums) {
    const auto words = accel::dynamic_shared<u32>();
    const auto total = accel::shared<u64, 1>();
    const u64 count = words.size() / step;
    if (accel::thread_rank() == 0) {
        total[0] = 0;
    }
    for (u64 i = accel::thread_rank(); i < count; i += accel::threads_per_block()) {
        words[words.size() - 1 - i * step] = static_cast<u32>(i);
    }
    accel::barrier();
    for (u64 i = accel::thread_rank(); i < count; i += accel::threads_per_block()) {
        const u32 word = words[words.size() - 1 - (count - 1 - i) * step];
        accel::atomic_add<accel::Scope::block>(total[0], word);
    }
    accel::barrier();
    if (accel::thread_rank() == 0) {
        sums[accel::block_rank()] = total[0];
    }
}
ACCEL_KERNEL(sum_dynamic);

/// The first `survivors` threads pass a value round a ring, and the rest end at once.
inline void rotate(u32 survivors, u32 steps, Span<u32> out) {
    const u32 rank = accel::thread_rank();
    if (rank >= survivors) {
        return;
    }
    const auto ring = accel::shared<u32, 256>();
    u32 value = rank;
    for (u32 step = 0; step < steps; ++step) {
        ring[rank] = value;
        accel::barrier();
        value = ring[(rank + 1) % survivors];
        accel::barrier();
    }
    out[rank] = value;
}
ACCEL_KERNEL(rotate);

inline void diverge(bool at_a_ballot, Span<u64> out) {
    if (accel::thread_rank() % 2 == 0) {
        accel::barrier();
    } else if (at_a_ballot) {
        out[0] = accel::ballot(true);
    } else {
        accel::atomic_add(out[0], 1);
        accel::barrier();
    }
}
ACCEL_KERNEL(diverge);

struct Votes {
    accel::LaneMask everyone, thirds, upper;
    bool any_last, any_none, all_true, all_but_last;
    u32 upper_first;
};

inline void vote(Span<Votes> out) {
    const bool last = accel::index() + 1 == accel::thread_count();
    const u32 half = accel::wave_size() / 2;
    Votes& mine = out[accel::index()];
    mine.everyone = accel::ballot(true);
    mine.thirds = accel::ballot(accel::lane() % 3 == 0);
    mine.any_last = accel::any(last);
    mine.any_none = accel::any(false);
    mine.all_true = accel::all(true);
    mine.all_but_last = accel::all(!last);
    const accel::LaneMask upper = accel::ballot(accel::lane() >= half);
    if (accel::lane() >= half) {
        mine.upper = accel::ballot(true, upper);
        mine.upper_first = accel::shuffle(accel::thread_rank(), half, upper);
    }
}
ACCEL_KERNEL(vote);

struct Shuffled {
    u64 reversed;
    double up;
    u32 down;
    accel::Dim3 butterfly;
};

inline void shuffle_lanes(Span<Shuffled> out) {
    const u32 rank = accel::thread_rank();
    out[rank] = {accel::shuffle(u64{rank} << 32 | rank, ~accel::lane()),
                 accel::shuffle_up(rank + 0.5, 3), accel::shuffle_down(rank, 5),
                 accel::shuffle_xor(accel::Dim3{rank, 7, rank * 2}, 17)};
}
ACCEL_KERNEL(shuffle_lanes);

template <class T>
struct Totals {
    T sum, difference, least, most, swapped, displaced, looped, referenced, ored, anded, xored;
};

template <class T, accel::Scope S>
void update_totals(Totals<T>* totals) {
    const auto value = static_cast<T>(accel::index() % 31 + 1);
    accel::atomic_add<S>(totals->sum, value);
    accel::atomic_sub<S>(totals->difference, value, accel::Order::acq_rel);
    accel::atomic_min<S>(totals->least, static_cast<T>(-value));
    accel::atomic_max<S>(totals->most, value);
    accel::atomic_add<S>(totals->displaced, accel::atomic_exchange<S>(totals->swapped, value));
    T seen = accel::atomic_load<S>(totals->looped);
    while (!accel::atomic_compare_exchange<S>(totals->looped, seen, seen + value)) {
    }
    std::atomic_ref(totals->referenced).fetch_add(value);
    if constexpr (std::integral<T>) {
        accel::atomic_or<S>(totals->ored, T{1} << (value - 1));
        accel::atomic_and<S>(totals->anded, ~(T{1} << (value - 1)));
        accel::atomic_xor<S>(totals->xored, value);
    }
}
ACCEL_KERNEL(update_totals<int, accel::Scope::block>);
ACCEL_KERNEL(update_totals<std::int64_t, accel::Scope::system>);
ACCEL_KERNEL(update_totals<float, accel::Scope::device>);
ACCEL_KERNEL(update_totals<double, accel::Scope::device>);

/// The last thread to arrive sums what the others wrote before their fences.
inline void sum_when_last(Span<u32> parts, Span<u32> arrived_and_sum) {
    parts[accel::index()] = static_cast<u32>(accel::index());
    accel::fence(accel::Order::release);
    if (accel::atomic_add(arrived_and_sum[0], 1) + 1 == parts.size()) {
        accel::fence(accel::Order::acquire);
        u32 sum = 0;
        for (const u32 part : parts) {
            sum += part;
        }
        accel::atomic_store(arrived_and_sum[1], sum, accel::Order::release);
    }
}
ACCEL_KERNEL(sum_when_last);

struct Narrowed {
    accel::Half half;
    accel::BFloat16 brain;
    float from_half, from_brain;
};

inline void narrow(Span<const float> in, Span<Narrowed> out) {
    const accel::Half half(in[accel::index()]);
    const accel::BFloat16 brain(in[accel::index()]);
    out[accel::index()] = {half, brain, half, brain};
}
ACCEL_KERNEL(narrow);

/// Transposes 3 rows of 4, five elements apart, into the second plane of `out`.
inline void transpose(Span<const int> in, Span<int> out) {
    const accel::Span2D<const int> from(in, 3, 4, 5);
    const accel::Span3D<int> to(out, 2, 4, 3);
    const accel::Dim3 at = accel::thread_index();
    const int value = from(at.y, at.x);
    to(1, at.x, at.y) = value;
}
ACCEL_KERNEL(transpose);

inline void weigh_corners(accel::Span2D<const int> plane, accel::Span3D<const int> box,
                          float weight, Span<float> out) {
    out[0] = weight * static_cast<float>(plane(0, 0) + box(0, 0, 0));
}
ACCEL_KERNEL(weigh_corners);

/// Runs until the host sets the flag, which must be in memory that both can reach.
inline void spin_until(Span<int> flag) {
    while (accel::atomic_load<accel::Scope::system>(flag[0], accel::Order::acquire) == 0) {
        accel::pause(1000);
    }
}
ACCEL_KERNEL(spin_until);

} // namespace kernels
