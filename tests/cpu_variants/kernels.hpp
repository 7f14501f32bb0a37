// Unless it says otherwise, each function has an element of `in` and of `out` for each thread.
#pragma once

#include "probe.hpp"

#include <accel/algorithms.hpp>

#include <cmath>

namespace cpu_variants {

using accel::barrier, accel::index, accel::thread_rank, accel::threads_per_block;

inline unsigned mix(unsigned a, unsigned b) { return (a ^ b >> 3) * 2654435761U + b; }
inline unsigned mix(unsigned a, accel::Dim3 b) { return mix(mix(mix(a, b.x), b.y), b.z); }
inline unsigned low(std::uint64_t value) { return static_cast<unsigned>(value ^ value >> 32); }
inline float as_float(unsigned value) { return static_cast<float>(value % 4096) / 1024; }

inline void positions(In, Out out, unsigned) {
    unsigned all = mix(mix(thread_rank(), accel::thread_index()), accel::block_index());
    all = mix(mix(all, accel::block_size()), accel::grid_size());
    barrier();
    all = mix(mix(all, low(accel::block_rank())), low(accel::thread_count()));
    out[index()] = mix(mix(all, accel::lane()), accel::wave_size());
}

/// The threads from `n` on end before the barriers.
inline void tree(In in, Out out, unsigned n) {
    const auto part = accel::shared<unsigned, 2048>();
    const unsigned t = thread_rank();
    part[t] = in[index()];
    const auto count =
        std::min<std::uint64_t>(threads_per_block(), accel::thread_count() - (index() - t));
    if (t >= n) {
        return;
    }
    for (unsigned step = std::bit_ceil(threads_per_block()) / 2; step > 0; step /= 2) {
        barrier();
        if (t < step && t + step < count) {
            part[t] = mix(part[t], part[t + step]);
        }
    }
    barrier();
    out[index()] = part[0];
}

/// Each thread makes its own number of turns, and ends.
inline void uneven_barriers(In in, Out out, unsigned) {
    const auto counter = accel::dynamic_shared<unsigned>();
    if (thread_rank() == 0) {
        counter[0] = 0;
    }
    unsigned seen = 0;
    for (unsigned turn = 0; turn <= in[index()] % 5; ++turn) {
        barrier();
        accel::atomic_add(counter[0], turn + 1);
        barrier();
        seen = mix(seen, counter[0]);
    }
    out[index()] = seen;
}

inline void private_array(In in, Out out, unsigned n) {
    unsigned own[8];
    for (unsigned i = 0; i < 8; ++i) {
        own[i] = mix(in[index()], i);
    }
    for (unsigned turn = 0; turn < n % 4; ++turn) {
        own[own[turn] % 8] += turn;
        barrier();
    }
    out[index()] = own[in[index()] % 8];
}

inline void private_array_without_barrier(In in, Out out, unsigned n) {
    unsigned own[4] = {n, 1, 2, 3};
    own[in[index()] % 4] = in[index()];
    out[index()] = own[in[index()] / 4 % 4];
}

inline void waves(In in, Out out, unsigned n) {
    unsigned value = in[index()];
    if (value % 16 == n % 32) {
        return;
    }
    for (unsigned distance = 1; distance < accel::wave_size(); distance *= 2) {
        const unsigned other = accel::shuffle_xor(value, distance);
        value = mix(value, mix(other, low(accel::ballot(value % 2 == 0))));
    }
    out[index()] = value;
}

inline void waves_in_branches(In in, Out out, unsigned) {
    const unsigned value = in[index()];
    const accel::LaneMask odd = accel::ballot(value % 2 != 0);
    if (value % 2 != 0) {
        out[index()] = accel::shuffle(value, static_cast<unsigned>(std::countr_zero(odd)), odd);
    } else {
        out[index()] = low(accel::ballot(value % 4 == 0, ~odd));
    }
}

inline void block_sums(In in, Out out, unsigned n) {
    if (in[index()] % 64 == n) {
        return;
    }
    out[index()] = std::bit_cast<unsigned>(accel::block_reduce(as_float(in[index()]) / 3));
}

/// These two take any number of threads, and `n` elements.
inline void strided(In in, Out out, unsigned n) {
    unsigned sum = 0;
    for (const auto i : accel::grid_stride(n)) {
        sum = mix(sum, in[i]);
        out[i] = sum;
    }
}

inline void histogram(In in, Out out, unsigned n) {
    const auto bins = accel::shared<unsigned, 16>();
    if (thread_rank() == 0) {
        std::fill_n(bins.data(), 16, 0);
    }
    barrier();
    for (const auto i : accel::grid_stride(n)) {
        accel::atomic_add(bins[in[i] % 16], 1);
    }
    barrier();
    for (unsigned bin = 0; thread_rank() == 0 && bin < 16; ++bin) {
        accel::atomic_add(out[bin], bins[bin]);
    }
}

// In these, a block's first and last threads stay in a loop while others are elsewhere.

inline void middle_ends_first(In, Out out, unsigned n) {
    if (thread_rank() == 3) {
        return;
    }
    for (int k = static_cast<int>(thread_rank()) - 100; k < static_cast<int>(n); k += 40) {
        out[index()] = mix(out[index()], static_cast<unsigned>(k));
    }
}

inline void counter_wraps(In, Out out, unsigned n) {
    for (unsigned k = thread_rank() - n - 64, least = 0; k >= least;
         k += 64, least = (least << 16) + 3) {
        out[index()] = mix(out[index()], k);
    }
}

inline void narrow_start_wraps(In, Out out, unsigned n) {
    for (std::uint64_t k = thread_rank() - n; k < (1ULL << 32) + (1U << 30); k += 1U << 30) {
        out[index()] = mix(out[index()], low(k));
    }
}

inline void rows_stride_alike(In, Out out, unsigned n) {
    for (unsigned k = accel::thread_index().x; k < n; k += accel::block_size().x) {
        out[index()] = mix(out[index()] + k, accel::thread_index());
    }
    for (unsigned k = thread_rank(); k < n; k += 40) {
        out[index()] = mix(out[index()], k);
    }
}

/// Its loop runs in step, and its result shows any change in rounding.
inline void polynomial(In in, Out out, unsigned n) {
    const float x = as_float(in[index()]) / 5;
    float sum = 0;
    for (unsigned k = 0; k < n % 50; ++k) {
        sum = sum * x + as_float(in[k]);
    }
    out[index()] = std::bit_cast<unsigned>(std::sqrt(sum) + std::exp(x) + std::pow(2.0F, x) +
                                           std::pow(x, 2.0F) + std::pow(x, 0.5F) + std::sin(sum));
}

/// It has two elements for each thread, and may be given one buffer twice.
inline void pairs(In in, Out out, unsigned n) {
    out[2 * index()] = in[2 * index() + 1] + n;
    out[2 * index() + 1] = in[2 * index()] * 3;
}

// In these, the thread whose index is `n` fails.

inline void bad_index(In in, Out out, unsigned n) {
    barrier();
    out[index()] = in[index() == n ? in[0] | 1U << 30 : 0];
}

inline void bad_part(In in, Out out, unsigned n) {
    out[index()] = *in.subspan(1, index() == n ? in[0] | 1U << 30 : 1).data();
}

inline void one_fails(In in, Out out, unsigned n) {
    ACCEL_ASSERT(index() != n);
    out[index()] = in[index()];
}

inline void one_fails_in_grid(In, Out out, unsigned n) {
    ACCEL_ASSERT(index() != n);
    out[index()] += mix(1, accel::thread_index());
}

inline void assertion(In in, Out out, unsigned n) {
    barrier();
    ACCEL_ASSERT(index() != n, "it read {}", in[index()]);
    barrier();
    out[index()] = 1;
}

inline void stuck_barrier(In, Out out, unsigned n) {
    if (index() == n) {
        barrier();
        out[index()] = 1;
    }
    barrier();
}

inline void stuck_wave(In, Out out, unsigned n) {
    if (index() == n) {
        out[index()] = low(accel::ballot(true));
    }
    barrier();
}

// These have no variant.

inline unsigned launches = 0;
inline void variable(In, Out out, unsigned) { out[index()] = index() == 0 ? ++launches : 0; }

inline void polls(In, Out out, unsigned) {
    while (accel::atomic_load(out[index()]) == 1) {
    }
}

} // namespace cpu_variants

PROBE(positions);
PROBE(tree);
PROBE(uneven_barriers);
PROBE(private_array);
PROBE(private_array_without_barrier);
PROBE(waves);
PROBE(waves_in_branches);
PROBE(block_sums);
PROBE(strided);
PROBE(histogram);
PROBE(middle_ends_first);
PROBE(counter_wraps);
PROBE(narrow_start_wraps);
PROBE(rows_stride_alike);
PROBE(polynomial);
PROBE(pairs);
PROBE(bad_index);
PROBE(bad_part);
PROBE(one_fails);
PROBE(one_fails_in_grid);
PROBE(assertion);
PROBE(stuck_barrier);
PROBE(stuck_wave);
PROBE(variable);
PROBE(polls);
