// The self-test's kernels that need no heap and no text. They have a file of their own, so that a
// fault in those services cannot fail them.
#pragma once

#include <accel/kernel.hpp>

namespace accel::tool::kernels {

inline void add(Span<const int> a, Span<const int> b, Span<int> sums) {
    sums[index()] = a[index()] + b[index()];
}
ACCEL_KERNEL(add);

inline void double_and_add(Span<int> values, int amount) {
    values[index()] = 2 * values[index()] + amount;
}
ACCEL_KERNEL(double_and_add);

struct Tally {
    std::uint64_t sum;
    unsigned greatest;
    unsigned bits;
    float halves;
};

inline void tally(Span<Tally> out) {
    const auto i = static_cast<unsigned>(index());
    atomic_add(out[0].sum, std::uint64_t{i} << 24);
    atomic_max(out[0].greatest, i);
    atomic_or(out[0].bits, 1U << i % 32);
    atomic_add(out[0].halves, 0.5F);
}
ACCEL_KERNEL(tally);

inline constexpr unsigned block_threads = 256;

/// Reverses each block's values through shared memory, and then swaps neighbours within a wave.
inline void reverse_and_swap(Span<int> values) {
    const auto staged = shared<int, block_threads>();
    staged[thread_rank()] = values[index()];
    barrier();
    values[index()] = shuffle_xor(staged[block_threads - 1 - thread_rank()], 1);
}
ACCEL_KERNEL(reverse_and_swap);

struct alignas(16) Quad {
    std::uint64_t low;
    std::uint64_t high;
};

inline void copy_quads(Span<const Quad> from, Span<Quad> to) { to[index()] = from[index()]; }
ACCEL_KERNEL(copy_quads);

} // namespace accel::tool::kernels
