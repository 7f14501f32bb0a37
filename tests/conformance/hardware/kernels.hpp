// The kernels of this folder's tests that are in accel's own spelling.
#pragma once

#include <accel/cooperative.hpp>
#include <accel/global.hpp>
#include <accel/kernel.hpp>
#include <accel/math.hpp>
#include <accel/matrix.hpp>
#include <accel/texture.hpp>

namespace hardware {

using accel::BFloat16, accel::Half, accel::Span, accel::Span2D, accel::TextureSpan, accel::Vector;

struct FastResults {
    float x, y;
    float exp, exp2, log, log2, sin, cos, quotient, rsqrt;
    double wide_rsqrt;
};

inline void use_fast_functions(Span<FastResults> all) {
    FastResults& at = all[accel::index()];
    at.exp = accel::fast::exp(at.x);
    at.exp2 = accel::fast::exp2(at.x);
    at.log = accel::fast::log(at.y);
    at.log2 = accel::fast::log2(at.y);
    at.sin = accel::fast::sin(at.x);
    at.cos = accel::fast::cos(at.x);
    at.quotient = accel::fast::divide(at.x, at.y);
    at.rsqrt = accel::rsqrt(at.y);
    at.wide_rsqrt = accel::rsqrt(double{at.y});
}
ACCEL_KERNEL(use_fast_functions);

/// Turns each a, b, 0, 0 into a + b, a - b, a * b, a / b.
template <class T>
void calculate(Span<T> values) {
    const auto own = values.subspan(4 * accel::index(), 4);
    const T a = own[0];
    const T b = own[1];
    own[0] += b;
    own[1] = a - b;
    own[2] = a;
    own[2] *= b;
    own[3] = (Vector<T, 2>::filled(a) / b)[1];
}
ACCEL_KERNEL(calculate<Half>);
ACCEL_KERNEL(calculate<BFloat16>);

/// The five neighbours share words, so each update has to leave the others alone.
template <class T>
void update_narrow(Span<T> totals) {
    const T own(accel::index());
    accel::atomic_add(totals[0], T(1));
    accel::atomic_sub<accel::Scope::system>(totals[1], T(0.5F));
    accel::atomic_max(totals[2], own);
    accel::atomic_min(totals[3], T(-own));
    const auto local = accel::shared<T, 2>();
    accel::atomic_store(local[accel::index() % 2], T(0));
    accel::barrier();
    accel::atomic_add<accel::Scope::block>(local[1], T(1));
    accel::barrier();
    accel::atomic_exchange(totals[4], accel::atomic_load(local[1]));
}
ACCEL_KERNEL(update_narrow<Half>);
ACCEL_KERNEL(update_narrow<BFloat16>);

inline void scale_vectors(Span<const float> in, Span<BFloat16> out) {
    const Vector<float, 8> values = accel::as_vectors<8>(in)[accel::index()];
    accel::as_vectors<8>(out)[accel::index()] = accel::vector_cast<BFloat16>(1 - -values * 2);
}
ACCEL_KERNEL(scale_vectors);

template <class T, std::size_t Rank>
void sample_at(TextureSpan<const T, Rank> texture, Span<const Vector<float, 4>> points,
               Span<typename accel::detail::Texel<T>::Sample> out) {
    const Vector<float, 4> at = points[accel::index()];
    if constexpr (Rank == 1) {
        out[accel::index()] = texture.sample(at[0]);
    } else if constexpr (Rank == 2) {
        out[accel::index()] = texture.sample(at[0], at[1]);
    } else {
        out[accel::index()] = texture.sample(at[0], at[1], at[2]);
    }
}
ACCEL_KERNEL(sample_at<float, 1>);
ACCEL_KERNEL(sample_at<float, 2>);
ACCEL_KERNEL(sample_at<float, 3>);
ACCEL_KERNEL(sample_at<Vector<Half, 2>, 2>);
ACCEL_KERNEL(sample_at<Vector<std::uint8_t, 4>, 2>);
ACCEL_KERNEL(sample_at<std::int16_t, 3>);

/// Each thread is one texel, which it takes from the other end of its row.
template <class T, std::size_t Rank>
void flip(TextureSpan<const T, Rank> in, TextureSpan<T, Rank> out) {
    const auto [x, y, z] = accel::thread_index();
    if constexpr (Rank == 1) {
        out.write(x, in.read(in.width() - 1 - x));
    } else if constexpr (Rank == 2) {
        out.write(x, y, in.read(in.width() - 1 - x, y));
    } else {
        out.write(x, y, z, in.read(in.width() - 1 - x, y, z));
    }
}
ACCEL_KERNEL(flip<std::int8_t, 1>);
ACCEL_KERNEL(flip<std::uint16_t, 3>);
ACCEL_KERNEL(flip<float, 2>);
ACCEL_KERNEL(flip<Vector<int, 2>, 2>);
ACCEL_KERNEL(flip<Vector<float, 4>, 3>);

/// Each wave multiplies its own 16 x 32 matrix by the one 32 x 16 matrix. Each is stored
/// transposed if `is_transposed`. With an `offset` of 0, the right one passes through shared
/// memory.
template <class T>
void multiply_tiles(Span<const T> a_all, Span<const T> b_all, Span<float> c_all, Span<T> narrow_all,
                    bool is_transposed, unsigned offset) {
    const unsigned wave = accel::thread_rank() / accel::wave_size();
    const unsigned rows = is_transposed ? 32 : 16;
    const auto staged = accel::shared<T, 512 + 8>().subspan(offset, 512);
    if (offset == 0) {
        for (unsigned i = accel::thread_rank(); i < 64; i += accel::threads_per_block()) {
            accel::copy_async(accel::as_vectors<8>(staged)[i], accel::as_vectors<8>(b_all)[i]);
        }
        accel::commit_copies();
        accel::await_copies();
    } else {
        for (unsigned i = accel::thread_rank(); i < 512; i += accel::threads_per_block()) {
            staged[i] = b_all[i];
        }
    }
    accel::barrier();
    const Span2D<const T> a(a_all.subspan(wave * 512), rows, 48 - rows);
    const Span2D<T> b(staged, 48 - rows, rows);
    accel::MatrixSum sum;
    for (unsigned k = 0; k < 32; k += 16) {
        if (is_transposed) {
            sum.multiply_add<T>({a, k, 0, accel::transposed}, {b, 0, k, accel::transposed});
        } else {
            sum.multiply_add(accel::MatrixA<T>(a, 0, k), accel::MatrixB<T>(b, k, 0));
        }
    }
    sum.store(Span2D<T>(narrow_all.subspan(offset), 32, 16), wave * 16, 0);
    sum.for_each([](unsigned row, unsigned column, float& value) {
        value += static_cast<float>(1000 * row + 100'000 * column);
    });
    sum.store(Span2D<float>(c_all, c_all.size() / 16, 16), wave * 16, 0);
}
ACCEL_KERNEL(multiply_tiles<Half>);
ACCEL_KERNEL(multiply_tiles<BFloat16>);

enum class Mishap { none, first_threads_end, a_thread_panics, a_block_ends };

/// In each round, every value moves one block down and grows by 1.
inline void rotate_blocks(Span<int> values, int rounds, Mishap mishap) {
    if ((mishap == Mishap::first_threads_end && accel::thread_rank() < 3) ||
        (mishap == Mishap::a_block_ends && accel::block_rank() == 1)) {
        return;
    }
    for (int round = 0; round < rounds; ++round) {
        if (mishap == Mishap::a_thread_panics && accel::block_rank() == 0 && round == 2) {
            accel::panic("in round {}", round);
        }
        const int next = values[(accel::index() + accel::threads_per_block()) % values.size()];
        accel::grid_barrier();
        values[accel::index()] = next + 1;
        accel::grid_barrier();
    }
}
ACCEL_KERNEL(rotate_blocks);

struct Settings {
    double scale;
    int shift;
};
inline Settings settings{2, 1};
ACCEL_GLOBAL(settings);

inline void apply_settings(Span<int> values) {
    int& value = values[accel::index()];
    value = static_cast<int>(value * settings.scale) + settings.shift;
}
ACCEL_KERNEL(apply_settings);

} // namespace hardware
