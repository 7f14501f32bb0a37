// Kernels as users write them, for each of which variants_test.cpp knows the right form.
#pragma once

#include <accel/kernel.hpp>

namespace variants {

using accel::Span;

inline int global_x() {
    return static_cast<int>(accel::block_index().x * accel::block_size().x +
                            accel::thread_index().x);
}
inline int global_y() {
    return static_cast<int>(accel::block_index().y * accel::block_size().y +
                            accel::thread_index().y);
}

/// Its multiplication is fused with the addition.
inline void axpy(float a, Span<const float> x, Span<const float> y, Span<float> out) {
    const auto i = accel::index();
    out[i] = a * x[i] + y[i];
}
ACCEL_KERNEL(axpy);

inline void guarded_copy(const int* from, int* to, int count) {
    if (const int i = global_x(); i < count) {
        to[i] = from[i];
    }
}
ACCEL_KERNEL(guarded_copy);

inline void write_then_read(Span<const int> in, Span<int> first, Span<int> second) {
    const auto i = accel::index();
    first[i] = 7;
    second[i] = in[i];
}
ACCEL_KERNEL(write_then_read);

inline void blur_columns(Span<const int> in_all, Span<int> out_all, unsigned rows,
                         unsigned columns) {
    const accel::Span2D<const int> in(in_all, rows, columns);
    const accel::Span2D<int> out(out_all, rows, columns);
    const auto x = static_cast<unsigned>(global_x());
    const auto y = static_cast<unsigned>(global_y());
    if (x >= columns || y >= rows) {
        return;
    }
    out(y, x) = y == 0 || y == rows - 1 ? in(y, x) : in(y - 1, x) + in(y, x) + in(y + 1, x);
}
ACCEL_KERNEL(blur_columns);

inline constexpr unsigned gather_line = __LINE__ + 7;
inline void gather(Span<const int> starts, Span<const int> columns, Span<const int> x,
                   Span<int> y) {
    const auto row = accel::index();
    int sum = 0;
    for (int k = starts[row], end = starts[row + 1]; k < end; ++k) {
        const int column = columns[k];
        sum += x[column];
    }
    y[row] = sum;
}
ACCEL_KERNEL(gather);

inline void sum_blocks(Span<const int> in, Span<int> sums) {
    const auto part = accel::shared<int, 128>();
    const unsigned t = accel::thread_index().x;
    part[t] = in[accel::index()];
    for (unsigned half = accel::block_size().x / 2; half > 0; half /= 2) {
        accel::barrier();
        if (t < half) {
            part[t] += part[t + half];
        }
    }
    if (t == 0) {
        sums[accel::block_index().x] = part[0];
    }
}
ACCEL_KERNEL(sum_blocks);

/// Each index is in range only through what its parts have to do with each other.
inline void related(Span<const int> in, Span<int> out, int n) {
    const auto part = accel::shared<int, 16>();
    const int t = static_cast<int>(accel::thread_index().x);
    const int i = global_x();
    const int row = i / n;
    int sum = i < n * n ? accel::Span2D(in, 5, 5)(row, i - row * n) : 0;
    for (int first = 0; first < n; first += 16) {
        sum += row < n && first + t < n ? in[row * n + first + t] : 0;
    }
    if (t == 0 && i > 0) {
        sum += in[i - 1];
    }
    part[t] = sum;
    for (int distance = 1; distance < 16; distance *= 2) {
        accel::barrier();
        if (t % (2 * distance) == 0) {
            part[t] += part[t + distance];
        }
    }
    if (t == 0) {
        out[accel::block_index().x] = part[0];
    }
}
ACCEL_KERNEL(related);

inline void count_all(Span<const int> in, Span<int> total) {
    accel::atomic_add(total[0], in[accel::index()] * 0 + 1);
    accel::atomic_add(total[1], in[accel::index()]);
}
ACCEL_KERNEL(count_all);

inline void maybe_add(bool has_bias, Span<const int> bias, Span<int> values) {
    for (const auto i : accel::grid_stride(values.size())) {
        values[i] += has_bias ? bias[i] : 1;
    }
}
ACCEL_KERNEL(maybe_add);

inline void far_apart(Span<std::uint8_t> bytes, std::uint64_t pitch) {
    bytes[accel::index() * pitch] = 1;
}
ACCEL_KERNEL(far_apart);

} // namespace variants
