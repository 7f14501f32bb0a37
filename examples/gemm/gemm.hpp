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

/// Starts to copy Rows x Width vectors from (top, left) to the rows of `to` from `first`. Beyond
/// the matrix there are zeros.
template <unsigned Rows, unsigned Width, unsigned Waves>
void fetch(Span2D<const Eight> from, unsigned top, unsigned left, Span2D<Eight> to,
           unsigned first) {
    const unsigned step = Waves * accel::wave_size() / Width;
    const unsigned thread = accel::thread_index().x;
    const unsigned column = thread % Width;
#pragma unroll
    for (unsigned turn = 0; turn < Rows / step; ++turn) {
        const unsigned row = thread / Width + turn * step;
        if (top + row < from.rows() && left + column < from.columns()) {
            accel::copy_async(to(first + row, column), from(top + row, left + column));
        } else {
            to(first + row, column) = {};
        }
    }
}

/// A is m x k, B is k x n, and k and n are multiples of 8.
template <class T>
void multiply(Span<const Half> a_all, Span<const Half> b_all, Span<Half> c_all, unsigned m,
              unsigned n, unsigned k) {
    const Span2D<const Eight> a(accel::as_vectors<8>(a_all), m, k / 8);
    const Span2D<const Eight> b(accel::as_vectors<8>(b_all), k, n / 8);
    const Span2D<Half> c(c_all, m, n);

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

    const auto fetch_slice = [&](unsigned slice) __attribute__((always_inline)) {
        const unsigned stage = slice % T::stages;
        const unsigned at = slice * T::depth;
        fetch<T::rows, T::depth / 8, T::waves>(a, top, at / 8, as8, stage * T::rows);
        fetch<T::depth, T::columns / 8, T::waves>(b, at, left / 8, bs8, stage * T::depth);
        accel::commit_copies();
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
        fetch_slice(slice);
    }
    accel::await_copies<T::stages - 2>();
    accel::barrier();
    load(0, 0);

    accel::MatrixSum sums[T::down][T::across];
    constexpr unsigned steps = T::depth / 16;
    for (unsigned slice = 0; slice < (k + T::depth - 1) / T::depth; ++slice) {
#pragma unroll
        for (unsigned step = 0; step < steps; ++step) {
            if (step + 1 == steps) {
                accel::await_copies<T::stages - 2>();
                accel::barrier();
            }
            load(slice + (step + 1) / steps, (step + 1) % steps);
            if (step == 0) {
                fetch_slice(slice + T::stages - 1);
            }
#pragma unroll
            for (unsigned i = 0; i < T::down * T::across; ++i) {
                sums[i / T::across][i % T::across].multiply_add(lefts[step % 2][i / T::across],
                                                                rights[step % 2][i % T::across]);
            }
        }
    }
    accel::await_copies();

#pragma unroll
    for (unsigned i = 0; i < T::down * T::across; ++i) {
        accel::MatrixSum& sum = sums[i / T::across][i % T::across];
        const unsigned row = top + wave_top + i / T::across * 16;
        const unsigned column = left + wave_left + i % T::across * 16;
        if (row + 16 <= m && column + 16 <= n) {
            sum.store(c, row, column);
        } else {
            sum.for_each([&](unsigned down, unsigned across, float value) {
                if (row + down < m && column + across < n) {
                    c(row + down, column + across) = value;
                }
            });
        }
    }
}

ACCEL_KERNEL_BOUNDED(256, multiply<Large>);
ACCEL_KERNEL_BOUNDED(256, multiply<Small>);

} // namespace gemm
