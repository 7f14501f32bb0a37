// C = A * B for row-major matrices of Half, on the matrix cores.
//
// Each block computes one tile of C. It walks along k, and while it multiplies one slice of A and B
// in shared memory, the next ones are on their way there.
#pragma once

#include <accel/kernel.hpp>
#include <accel/matrix.hpp>

namespace gemm {

using accel::Half, accel::Span, accel::Span2D;
using Eight = accel::Vector<Half, 8>;

/// A block's tile is Rows x Columns, shared among WavesDown x WavesAcross waves. It holds Stages
/// slices, each Depth along k.
template <unsigned Rows, unsigned Columns, unsigned Depth, unsigned WavesDown, unsigned WavesAcross,
          unsigned Stages>
struct Tiling {
    static constexpr unsigned rows = Rows, columns = Columns, depth = Depth, stages = Stages;
    static constexpr unsigned waves_across = WavesAcross, waves = WavesDown * WavesAcross;
    /// A wave's part, in tiles of 16 x 16.
    static constexpr unsigned down = Rows / WavesDown / 16, across = Columns / WavesAcross / 16;

    /// The stages lie below each other. Each row is padded by 16 bytes, so that 8 rows lie in
    /// different banks.
    struct alignas(16) Slices {
        Half a[Stages * Rows * (Depth + 8)];
        Half b[Stages * Depth * (Columns + 8)];
    };
    static constexpr std::size_t shared_bytes = sizeof(Slices);
};

using Large = Tiling<128, 256, 64, 2, 4, 3>;
/// For a device with 64 KiB of shared memory, or with waves of 64.
using Small = Tiling<64, 64, 32, 2, 2, 3>;

/// Calls `visit(row, column)` for this thread's share of Rows x Width vectors, or for one of so
/// many `parts` of that share.
template <class T, unsigned Rows, unsigned Width>
[[gnu::always_inline]] inline void share_out(unsigned part, unsigned parts, auto visit) {
    const unsigned step = T::waves * accel::wave_size() / Width;
    const unsigned thread = accel::thread_index().x;
#pragma unroll
    for (unsigned turn = part; turn < Rows / step; turn += parts) {
        visit(thread / Width + turn * step, thread % Width);
    }
}

/// A is m x k, B is k x n, and k and n are multiples of 8.
template <class T>
void multiply(Span<const Half> a_all, Span<const Half> b_all, Span<Half> c_all, unsigned m,
              unsigned n, unsigned k) {
    const Span2D<const Eight> a(accel::as_vectors<8>(a_all), m, k / 8);
    const Span2D<const Eight> b(accel::as_vectors<8>(b_all), k, n / 8);
    const Span2D<Eight> c(accel::as_vectors<8>(c_all), m, n / 8);

    // The slices are seen both as numbers and as vectors.
    auto& slices = accel::dynamic_shared<typename T::Slices>()[0];
    const Span<Half> a_memory = slices.a;
    const Span<Half> b_memory = slices.b;
    const Span2D<Half> as(a_memory, T::stages * T::rows, T::depth + 8);
    const Span2D<Half> bs(b_memory, T::stages * T::depth, T::columns + 8);
    const Span2D<Eight> as8(accel::as_vectors<8>(a_memory), as.rows(), as.columns() / 8);
    const Span2D<Eight> bs8(accel::as_vectors<8>(b_memory), bs.rows(), bs.columns() / 8);

    const unsigned top = accel::block_index().x * T::rows;
    const unsigned left = accel::block_index().y * T::columns;
    const unsigned wave = accel::thread_index().x / accel::wave_size();
    const unsigned wave_top = wave / T::waves_across * T::down * 16;
    const unsigned wave_left = wave % T::waves_across * T::across * 16;

    // The last slice along k may need zeros, so it is taken first, outside the main loop.
    const unsigned slice_count = (k + T::depth - 1) / T::depth;
    const auto fetch = [&](unsigned slice, bool clears, unsigned part,
                           unsigned parts) __attribute__((always_inline)) {
        const auto copy = [&](Eight& to, Span2D<const Eight> from, unsigned row, unsigned column) {
            if (row < from.rows() && column < from.columns()) {
                accel::copy_async(to, from(row, column));
            } else if (clears) {
                to = {};
            }
        };
        const unsigned stage = slice % T::stages;
        const unsigned at = (slice == 0            ? slice_count - 1
                             : slice < slice_count ? slice - 1
                                                   : slice_count) *
                            T::depth;
        share_out<T, T::rows, T::depth / 8>(part, parts, [&](unsigned row, unsigned column) {
            copy(as8(stage * T::rows + row, column), a, top + row, at / 8 + column);
        });
        share_out<T, T::depth, T::columns / 8>(part, parts, [&](unsigned row, unsigned column) {
            copy(bs8(stage * T::depth + row, column), b, at + row, left / 8 + column);
        });
        if (part + 1 == parts) {
            accel::commit_copies();
        }
    };

    // There are two sets of factors: one is multiplied while the other is loaded.
    accel::MatrixA<Half> lefts[2][T::down];
    accel::MatrixB<Half> rights[2][T::across];
    const auto load = [&](unsigned slice, unsigned step) __attribute__((always_inline)) {
        const unsigned stage = slice % T::stages;
#pragma unroll
        for (unsigned i = 0; i < T::down; ++i) {
            lefts[step % 2][i] = {as, stage * T::rows + wave_top + 16 * i, 16 * step};
        }
#pragma unroll
        for (unsigned j = 0; j < T::across; ++j) {
            rights[step % 2][j] = {bs, stage * T::depth + 16 * step, wave_left + 16 * j};
        }
    };

    for (unsigned slice = 0; slice + 1 < T::stages; ++slice) {
        fetch(slice, true, 0, 1);
    }
    accel::await_copies<T::stages - 2>();
    accel::barrier();
    load(0, 0);

    accel::MatrixSum sums[T::down][T::across];
    constexpr unsigned steps = T::depth / 16;
    for (unsigned slice = 0; slice < slice_count; ++slice) {
#pragma unroll
        for (unsigned step = 0; step < steps; ++step) {
            if (step + 1 == steps) {
                accel::await_copies<T::stages - 2>();
                accel::barrier();
            }
            load(slice + (step + 1) / steps, (step + 1) % steps);
            // The copies are spread among the multiplications, which they would else hold up.
            if (step + 1 < steps) {
                fetch(slice + T::stages - 1, false, step, steps - 1);
            }
#pragma unroll
            for (unsigned i = 0; i < T::down * T::across; ++i) {
                sums[i / T::across][i % T::across].multiply_add(lefts[step % 2][i / T::across],
                                                                rights[step % 2][i % T::across]);
            }
        }
    }

    // The result passes through shared memory, so that it is written in whole rows.
    accel::await_copies();
    accel::barrier();
    const Span2D<Half> cs(accel::dynamic_shared<Half>(), T::rows, T::columns + 8);
    const Span2D<Eight> cs8(accel::dynamic_shared<Eight>(), cs.rows(), cs.columns() / 8);
#pragma unroll
    for (unsigned i = 0; i < T::down * T::across; ++i) {
        const unsigned down = i / T::across, across = i % T::across;
        sums[down][across].store(cs, wave_top + 16 * down, wave_left + 16 * across);
    }
    accel::barrier();
    share_out<T, T::rows, T::columns / 8>(0, 1, [&](unsigned row, unsigned column) {
        if (top + row < c.rows() && left / 8 + column < c.columns()) {
            c(top + row, left / 8 + column) = cs8(row, column);
        }
    });
}

ACCEL_KERNEL_BOUNDED(256, multiply<Large>);
ACCEL_KERNEL_BOUNDED(256, multiply<Small>);

} // namespace gemm
