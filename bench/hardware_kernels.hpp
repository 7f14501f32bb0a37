// Kernels on textures and on 16-bit floats.
#pragma once

#include <accel/algorithms.hpp>
#include <accel/kernel.hpp>
#include <accel/math.hpp>
#include <accel/texture.hpp>

#include <cmath>

namespace bench {

inline void rotate_image(accel::TextureSpan<const float, 2> image, accel::Span<float> all,
                         float cosine, float sine) {
    const accel::Span2D<float> out(all, image.height(), image.width());
    const unsigned x = accel::block_index().x * accel::block_size().x + accel::thread_index().x;
    const unsigned y = accel::block_index().y * accel::block_size().y + accel::thread_index().y;
    const float u = static_cast<float>(x) - 0.5F * static_cast<float>(image.width());
    const float v = static_cast<float>(y) - 0.5F * static_cast<float>(image.height());
    out(y, x) = image.sample(u * cosine - v * sine + 0.5F * static_cast<float>(image.width()),
                             v * cosine + u * sine + 0.5F * static_cast<float>(image.height()));
}
ACCEL_KERNEL(rotate_image);

// In the next two, a block takes one row of at most 4096 columns, and keeps it in registers.
inline constexpr unsigned row_threads = 128;
inline constexpr unsigned row_turns = 4;
using Eight = accel::Vector<float, 8>;

struct RowPart {
    accel::Span<const accel::Vector<accel::BFloat16, 8>> in;
    accel::Span<accel::Vector<accel::BFloat16, 8>> out;

    RowPart(accel::Span<const accel::BFloat16> from, accel::Span<accel::BFloat16> to,
            std::size_t columns)
        : in(accel::as_vectors<8>(from.subspan(accel::block_index().x * columns, columns))),
          out(accel::as_vectors<8>(to.subspan(accel::block_index().x * columns, columns))) {
        ACCEL_ASSERT(in.size() <= row_threads * row_turns);
    }

    /// Calls `visit(turn, position)` for this thread's vectors.
    template <class Visit>
    void for_each(Visit visit) const {
#pragma unroll
        for (unsigned turn = 0; turn < row_turns; ++turn) {
            if (const unsigned at = turn * row_threads + accel::thread_index().x; at < in.size()) {
                visit(turn, at);
            }
        }
    }
};

inline void rms_norm(accel::Span<const accel::BFloat16> in,
                     accel::Span<const accel::BFloat16> weights, accel::Span<accel::BFloat16> out) {
    const RowPart row(in, out, weights.size());
    accel::Vector<accel::BFloat16, 8> held[row_turns] = {};
    row.for_each([&](unsigned turn, unsigned at) { held[turn] = row.in[at]; });
    float squares = 0;
    for (const auto& values : held) {
        for (const float value : values) {
            squares += value * value;
        }
    }
    squares = accel::block_reduce(squares, accel::Plus{});
    const float scale = accel::rsqrt(squares / static_cast<float>(weights.size()) + 1e-6F);
    row.for_each([&](unsigned turn, unsigned at) {
        const Eight weight = accel::vector_cast<float>(accel::as_vectors<8>(weights)[at]);
        row.out[at] = accel::vector_cast<accel::BFloat16>(accel::vector_cast<float>(held[turn]) *
                                                          scale * weight);
    });
}
ACCEL_KERNEL_BOUNDED(row_threads, rms_norm);

inline void narrow_softmax(accel::Span<const accel::BFloat16> in, accel::Span<accel::BFloat16> out,
                           std::size_t columns) {
    const RowPart row(in, out, columns);
    accel::Vector<accel::BFloat16, 8> narrow[row_turns];
    for (auto& values : narrow) {
        values = values.filled(accel::BFloat16(-INFINITY));
    }
    row.for_each([&](unsigned turn, unsigned at) { narrow[turn] = row.in[at]; });
    float top = -INFINITY;
    for (const auto& values : narrow) {
        for (const float value : values) {
            top = std::fmax(top, value);
        }
    }
    top = accel::block_reduce(top, accel::Max{});
    Eight held[row_turns];
    float total = 0;
#pragma unroll
    for (unsigned turn = 0; turn < row_turns; ++turn) {
        held[turn] = accel::vector_cast<float>(narrow[turn]) - top;
        for (float& value : held[turn]) {
            total += value = accel::fast::exp(value);
        }
    }
    const float scale = 1 / accel::block_reduce(total, accel::Plus{});
    row.for_each([&](unsigned turn, unsigned at) {
        row.out[at] = accel::vector_cast<accel::BFloat16>(held[turn] * scale);
    });
}
ACCEL_KERNEL_BOUNDED(row_threads, narrow_softmax);

} // namespace bench
