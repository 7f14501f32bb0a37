// Textbook kernels, written as the documentation teaches. They stand for the code of users, so make
// them faster by changing accel and never by editing them.
#pragma once

#include "problem.hpp"

#include <accel/algorithms.hpp>
#include <accel/kernel.hpp>

#include <cmath>
#include <cstdint>

// NOLINTBEGIN(bugprone-narrowing-conversions)
namespace bench::textbook {

using namespace problem;
using accel::Span, accel::Span2D, accel::Span3D;

/// The kernels that CUDA users often build with fast math take their functions from this.
struct Precise {
    static float exp(float x) { return std::exp(x); }
    static float log(float x) { return std::log(x); }
    static float cos(float x) { return std::cos(x); }
};

inline int global_x() {
    return accel::block_index().x * accel::block_size().x + accel::thread_index().x;
}
inline int global_y() {
    return accel::block_index().y * accel::block_size().y + accel::thread_index().y;
}
inline int global_z() {
    return accel::block_index().z * accel::block_size().z + accel::thread_index().z;
}

inline void sgemm(Span<const float> a_all, Span<const float> b_all, Span<float> c_all, int n) {
    const Span2D<const float> a(a_all, n, n), b(b_all, n, n);
    const Span2D<float> c(c_all, n, n);
    const Span2D<float> as(accel::shared<float, gemm_depth * gemm_tile>(), gemm_depth, gemm_tile);
    const Span2D<float> bs(accel::shared<float, gemm_depth * gemm_tile>(), gemm_depth, gemm_tile);
    const int t = accel::thread_index().x, tx = t % 16, ty = t / 16;
    const int row0 = accel::block_index().y * gemm_tile, col0 = accel::block_index().x * gemm_tile;
    float sum[gemm_each][gemm_each] = {};
    for (int k0 = 0; k0 < n; k0 += gemm_depth) {
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            const int e = t + 256 * part;
            as(e % gemm_depth, e / gemm_depth) = a(row0 + e / gemm_depth, k0 + e % gemm_depth);
            bs(e / gemm_tile, e % gemm_tile) = b(k0 + e / gemm_tile, col0 + e % gemm_tile);
        }
        accel::barrier();
#pragma unroll
        for (int k = 0; k < gemm_depth; ++k) {
            float x[gemm_each], y[gemm_each];
            for (int i = 0; i < gemm_each; ++i) {
                x[i] = as(k, ty * gemm_each + i);
            }
            for (int j = 0; j < gemm_each; ++j) {
                y[j] = bs(k, tx * gemm_each + j);
            }
            for (int i = 0; i < gemm_each; ++i) {
                for (int j = 0; j < gemm_each; ++j) {
                    sum[i][j] += x[i] * y[j];
                }
            }
        }
        accel::barrier();
    }
#pragma unroll
    for (int i = 0; i < gemm_each; ++i)
#pragma unroll
        for (int j = 0; j < gemm_each; ++j) {
            c(row0 + ty * gemm_each + i, col0 + tx * gemm_each + j) = sum[i][j];
        }
}

inline void transpose(Span<const float> in_all, Span<float> out_all, int n) {
    constexpr int side = transpose_tile;
    const Span2D<const float> in(in_all, n, n);
    const Span2D<float> out(out_all, n, n);
    const Span2D<float> tile(accel::shared<float, side*(side + 1)>(), side, side, side + 1);
    const int tx = accel::thread_index().x, ty = accel::thread_index().y;
    const int x0 = accel::block_index().x * side, y0 = accel::block_index().y * side;
    for (int j = 0; j < side; j += transpose_rows) {
        tile(ty + j, tx) = in(y0 + ty + j, x0 + tx);
    }
    accel::barrier();
    for (int j = 0; j < side; j += transpose_rows) {
        out(x0 + ty + j, y0 + tx) = tile(tx, ty + j);
    }
}

template <class Math>
void nbody(Span<const Aligned4> bodies, Span<Aligned4> pull) {
    const auto tile = accel::shared<Aligned4, nbody_tile>();
    const Aligned4 me = bodies[accel::index()];
    float ax = 0, ay = 0, az = 0;
    for (std::size_t first = 0; first < bodies.size(); first += nbody_tile) {
        tile[accel::thread_rank()] = bodies[first + accel::thread_rank()];
        accel::barrier();
        for (int j = 0; j < nbody_tile; ++j) {
            const Aligned4 other = tile[j];
            const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            const float inverse = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
            const float s = other.w * inverse * inverse * inverse;
            ax += dx * s, ay += dy * s, az += dz * s;
        }
        accel::barrier();
    }
    pull[accel::index()] = {ax, ay, az, 0};
}

inline void stencil(Span<const float> in_all, Span<float> out_all, int n) {
    const Span3D<const float> in(in_all, n, n, n);
    const Span3D<float> out(out_all, n, n, n);
    const int x = global_x(), y = global_y(), z = global_z();
    if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
        out(z, y, x) = in(z, y, x);
        return;
    }
    out(z, y, x) =
        0.4f * in(z, y, x) + 0.1f * (in(z, y, x - 1) + in(z, y, x + 1) + in(z, y - 1, x) +
                                     in(z, y + 1, x) + in(z - 1, y, x) + in(z + 1, y, x));
}

/// The input has a border of `radius`. The filter is a buffer, where CUDA has __constant__ memory.
inline void convolve(Span<const float> in_all, Span<const float> filter_all, Span<float> out_all,
                     int n) {
    const Span2D<const float> in(in_all, n + 2 * radius, n + 2 * radius),
        filter(filter_all, taps, taps);
    const Span2D<float> out(out_all, n, n);
    const int x = global_x(), y = global_y();
    float sum = 0;
#pragma unroll
    for (int j = 0; j < taps; ++j)
#pragma unroll
        for (int i = 0; i < taps; ++i) {
            sum += filter(j, i) * in(y + j, x + i);
        }
    out(y, x) = sum;
}

inline void convolve_by_value(Span<const float> in_all, Filter filter, Span<float> out_all, int n) {
    const Span2D<const float> in(in_all, n + 2 * radius, n + 2 * radius);
    const Span2D<float> out(out_all, n, n);
    const int x = global_x(), y = global_y();
    float sum = 0;
#pragma unroll
    for (int j = 0; j < taps; ++j)
#pragma unroll
        for (int i = 0; i < taps; ++i) {
            sum += filter.weight[j][i] * in(y + j, x + i);
        }
    out(y, x) = sum;
}

/// The table is small and is indexed at run time, which is the other use of __constant__ memory.
inline void horner(Span<const float> x, Span<const float> coefficients, int terms, Span<float> y) {
    const float v = x[accel::index()];
    float sum = 0;
    for (int k = 0; k < terms; ++k) {
        sum = sum * v + coefficients[k];
    }
    y[accel::index()] = sum;
}

inline void horner_by_value(Span<const float> x, Coefficients coefficients, int terms,
                            Span<float> y) {
    const float v = x[accel::index()];
    float sum = 0;
    for (int k = 0; k < terms; ++k) {
        sum = sum * v + coefficients.at[k];
    }
    y[accel::index()] = sum;
}

inline void spmv(Span<const int> starts, Span<const int> columns, Span<const float> values,
                 Span<const float> x, Span<float> y) {
    const auto row = accel::index();
    float sum = 0;
    for (int k = starts[row], end = starts[row + 1]; k < end; ++k) {
        sum += values[k] * x[columns[k]];
    }
    y[row] = sum;
}

inline void histogram(Span<const std::uint8_t> bytes, Span<unsigned> counts) {
    const auto local = accel::shared<unsigned, bins>();
    local[accel::thread_rank()] = 0;
    accel::barrier();
    for (const auto i : accel::grid_stride(bytes.size())) {
        accel::atomic_add(local[bytes[i]], 1u);
    }
    accel::barrier();
    accel::atomic_add(counts[accel::thread_rank()], local[accel::thread_rank()]);
}

/// This is formula 26.2.17 of Abramowitz and Stegun.
template <class Math>
float normal_cdf(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * std::fabs(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * Math::exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

/// `prices` holds the calls, then the puts.
template <class Math>
void black_scholes(Span<const float> spot, Span<const float> strike, Span<const float> years,
                   Span<float> prices) {
    const auto i = accel::index();
    const float s = spot[i], x = strike[i], t = years[i];
    const float spread = volatility * std::sqrt(t);
    const float d1 = (Math::log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    const float n1 = normal_cdf<Math>(d1), n2 = normal_cdf<Math>(d1 - spread);
    const float discounted = x * Math::exp(-rate * t);
    prices[i] = s * n1 - discounted * n2;
    prices[spot.size() + i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

inline std::uint32_t scramble(std::uint32_t v) {
    v = (v ^ v >> 16) * 0x85ebca6bu;
    v = (v ^ v >> 13) * 0xc2b2ae35u;
    return v ^ v >> 16;
}

/// The result lies in (0, 1].
inline float uniform(std::uint32_t& state) {
    state = state * 1664525u + 1013904223u;
    return static_cast<float>((state >> 8) + 1) * (1.0f / 16777216.0f);
}

/// Each thread follows one path of an Asian call option.
template <class Math>
void monte_carlo(Span<float> payoff) {
    constexpr float dt = 1.0f / path_steps;
    std::uint32_t state = scramble(static_cast<std::uint32_t>(accel::index()));
    float price = 100, total = 0;
    for (int step = 0; step < path_steps; ++step) {
        const float u = uniform(state), v = uniform(state);
        const float normal = std::sqrt(std::fabs(2.0f * Math::log(u))) * Math::cos(6.2831853f * v);
        price *=
            Math::exp((rate - 0.5f * volatility * volatility) * dt + volatility * 0.0625f * normal);
        total += price;
    }
    payoff[accel::index()] = std::fmax(total * dt - 100.0f, 0.0f);
}

template <class Math>
void softmax(Span<const float> in_all, Span<float> out_all, int rows, int columns) {
    const auto in = Span2D<const float>(in_all, rows, columns).row(accel::block_index().x);
    const auto out = Span2D<float>(out_all, rows, columns).row(accel::block_index().x);
    const int t = accel::thread_index().x;
    float top = -1e30f, total = 0;
    for (int i = t; i < columns; i += softmax_threads) {
        top = std::fmax(top, in[i]);
    }
    top = accel::block_reduce(top, accel::Max{});
    for (int i = t; i < columns; i += softmax_threads) {
        total += Math::exp(in[i] - top);
    }
    const float scale = 1.0f / accel::block_reduce(total, accel::Plus{});
    for (int i = t; i < columns; i += softmax_threads) {
        out[i] = Math::exp(in[i] - top) * scale;
    }
}

/// Takes one pull-and-collide step of the D2Q9 lattice on a periodic square.
inline void boltzmann(Span<const float> in_all, Span<float> out_all, int n) {
    constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const Span3D<const float> in(in_all, 9, n, n);
    const Span3D<float> out(out_all, 9, n, n);
    const int x = global_x(), y = global_y();
    const int xs[3] = {x + 1 == n ? 0 : x + 1, x, x == 0 ? n - 1 : x - 1};
    const int ys[3] = {y + 1 == n ? 0 : y + 1, y, y == 0 ? n - 1 : y - 1};
    float f[9], rho = 0, ux = 0, uy = 0;
#pragma unroll
    for (int q = 0; q < 9; ++q) {
        f[q] = in(q, ys[cy[q] + 1], xs[cx[q] + 1]);
        rho += f[q], ux += cx[q] * f[q], uy += cy[q] * f[q];
    }
    ux /= rho, uy /= rho;
#pragma unroll
    for (int q = 0; q < 9; ++q) {
        const float w = q == 0  ? 4.0f / 9
                        : q < 5 ? 1.0f / 9
                                : 1.0f / 36,
                    cu = 3 * (cx[q] * ux + cy[q] * uy);
        const float rest = w * rho * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
        out(q, y, x) = f[q] + omega * (rest - f[q]);
    }
}

template <class V>
void advance(Span<const V> position, Span<const V> velocity, Span<V> next) {
    const V p = position[accel::index()], v = velocity[accel::index()];
    next[accel::index()] = {p.x + time_step * v.x, p.y + time_step * v.y, p.z + time_step * v.z,
                            p.w + time_step * v.w};
}

} // namespace bench::textbook
// NOLINTEND(bugprone-narrowing-conversions)
