// The workloads as a CUDA programmer writes them: unchecked, with __restrict__ pointers, float4 and
// __constant__ memory.
#pragma once

#include "../workloads/problem.hpp"

#include <cmath>
#include <cstdint>

namespace bench::peer {
namespace {

using namespace problem;

__device__ int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int global_z() { return blockIdx.z * blockDim.z + threadIdx.z; }

__global__ void __launch_bounds__(256)
    sgemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
    __shared__ float as[gemm_depth][gemm_tile], bs[gemm_depth][gemm_tile];
    const int t = threadIdx.x, tx = t % 16, ty = t / 16;
    const int row0 = blockIdx.y * gemm_tile, col0 = blockIdx.x * gemm_tile;
    float sum[gemm_each][gemm_each] = {};
    for (int k0 = 0; k0 < n; k0 += gemm_depth) {
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            const int e = t + 256 * part;
            as[e % gemm_depth][e / gemm_depth] =
                a[(row0 + e / gemm_depth) * n + k0 + e % gemm_depth];
            bs[e / gemm_tile][e % gemm_tile] = b[(k0 + e / gemm_tile) * n + col0 + e % gemm_tile];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < gemm_depth; ++k) {
            float x[gemm_each], y[gemm_each];
            for (int i = 0; i < gemm_each; ++i) {
                x[i] = as[k][ty * gemm_each + i];
            }
            for (int j = 0; j < gemm_each; ++j) {
                y[j] = bs[k][tx * gemm_each + j];
            }
            for (int i = 0; i < gemm_each; ++i) {
                for (int j = 0; j < gemm_each; ++j) {
                    sum[i][j] += x[i] * y[j];
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < gemm_each; ++i)
#pragma unroll
        for (int j = 0; j < gemm_each; ++j) {
            c[(row0 + ty * gemm_each + i) * n + col0 + tx * gemm_each + j] = sum[i][j];
        }
}

__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int n) {
    constexpr int side = transpose_tile;
    __shared__ float tile[side][side + 1];
    const int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * side, y0 = blockIdx.y * side;
    for (int j = 0; j < side; j += transpose_rows) {
        tile[ty + j][tx] = in[(y0 + ty + j) * n + x0 + tx];
    }
    __syncthreads();
    for (int j = 0; j < side; j += transpose_rows) {
        out[(x0 + ty + j) * n + y0 + tx] = tile[tx][ty + j];
    }
}

__global__ void nbody(const float4* __restrict__ bodies, float4* __restrict__ pull, int n) {
    __shared__ float4 tile[nbody_tile];
    const float4 me = bodies[global_x()];
    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += nbody_tile) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < nbody_tile; ++j) {
            const float4 other = tile[j];
            const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            const float square = dx * dx + dy * dy + dz * dz + softening;
            const float inverse = 1.0f / sqrtf(square);
            const float s = other.w * inverse * inverse * inverse;
            ax += dx * s, ay += dy * s, az += dz * s;
        }
        __syncthreads();
    }
    pull[global_x()] = make_float4(ax, ay, az, 0);
}

__global__ void stencil(const float* __restrict__ in, float* __restrict__ out, int n) {
    const int x = global_x(), y = global_y(), z = global_z(), i = (z * n + y) * n + x;
    if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
        out[i] = in[i];
        return;
    }
    out[i] = 0.4f * in[i] +
             0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__constant__ Filter filter;

__global__ void convolve(const float* __restrict__ in, float* __restrict__ out, int n) {
    const int x = global_x(), y = global_y();
    float sum = 0;
#pragma unroll
    for (int j = 0; j < taps; ++j)
#pragma unroll
        for (int i = 0; i < taps; ++i) {
            sum += filter.weight[j][i] * in[(y + j) * (n + 2 * radius) + x + i];
        }
    out[y * n + x] = sum;
}

__constant__ Coefficients coefficients;

__global__ void horner(const float* __restrict__ x, int terms, float* __restrict__ y) {
    const float v = x[global_x()];
    float sum = 0;
    for (int k = 0; k < terms; ++k) {
        sum = sum * v + coefficients.at[k];
    }
    y[global_x()] = sum;
}

template <class T>
__global__ void spmv(const int* __restrict__ starts, const int* __restrict__ columns,
                     const T* __restrict__ values, const T* __restrict__ x, T* __restrict__ y) {
    const int row = global_x();
    T sum = 0;
    for (int k = starts[row], end = starts[row + 1]; k < end; ++k) {
        sum += values[k] * x[columns[k]];
    }
    y[row] = sum;
}

__global__ void histogram(const std::uint8_t* __restrict__ bytes, size_t n,
                          unsigned* __restrict__ counts) {
    __shared__ unsigned local[bins];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = global_x(); i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&local[bytes[i]], 1u);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

__device__ float normal_cdf(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

__global__ void black_scholes(const float* __restrict__ spot, const float* __restrict__ strike,
                              const float* __restrict__ years, float* __restrict__ prices, int n) {
    const int i = global_x();
    if (i >= n) {
        return;
    }
    const float s = spot[i], x = strike[i], t = years[i];
    const float spread = volatility * sqrtf(t);
    const float d1 = (logf(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    const float discounted = x * expf(-rate * t);
    prices[i] = s * n1 - discounted * n2;
    prices[n + i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

__device__ unsigned scramble(unsigned v) {
    v = (v ^ v >> 16) * 0x85ebca6bu;
    v = (v ^ v >> 13) * 0xc2b2ae35u;
    return v ^ v >> 16;
}

__device__ float uniform(unsigned& state) {
    state = state * 1664525u + 1013904223u;
    return static_cast<float>((state >> 8) + 1) * (1.0f / 16777216.0f);
}

__global__ void monte_carlo(float* payoff) {
    constexpr float dt = 1.0f / path_steps;
    unsigned state = scramble(global_x());
    float price = 100, total = 0;
    for (int step = 0; step < path_steps; ++step) {
        const float u = uniform(state), v = uniform(state);
        const float normal = sqrtf(fabsf(2.0f * logf(u))) * cosf(6.2831853f * v);
        price *= expf((rate - 0.5f * volatility * volatility) * dt + volatility * 0.0625f * normal);
        total += price;
    }
    payoff[global_x()] = fmaxf(total * dt - 100.0f, 0.0f);
}

template <class Op>
__device__ float block_reduce(float value, Op op) {
    __shared__ float partial[softmax_threads / 32];
    for (int step = 16; step > 0; step /= 2) {
        value = op(value, __shfl_xor_sync(~0u, value, step));
    }
    if (threadIdx.x % 32 == 0) {
        partial[threadIdx.x / 32] = value;
    }
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < softmax_threads / 32; ++warp) {
        value = op(value, partial[warp]);
    }
    return value;
}

__global__ void softmax(const float* __restrict__ in, float* __restrict__ out, int columns) {
    in += size_t{blockIdx.x} * columns, out += size_t{blockIdx.x} * columns;
    const int t = threadIdx.x;
    float top = -1e30f, total = 0;
    for (int i = t; i < columns; i += softmax_threads) {
        top = fmaxf(top, in[i]);
    }
    top = block_reduce(top, [](float a, float b) { return fmaxf(a, b); });
    for (int i = t; i < columns; i += softmax_threads) {
        total += expf(in[i] - top);
    }
    const float scale = 1.0f / block_reduce(total, [](float a, float b) { return a + b; });
    for (int i = t; i < columns; i += softmax_threads) {
        out[i] = expf(in[i] - top) * scale;
    }
}

// NOLINTBEGIN(bugprone-narrowing-conversions)
__global__ void boltzmann(const float* __restrict__ in, float* __restrict__ out, int n) {
    constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int x = global_x(), y = global_y();
    const int xs[3] = {x + 1 == n ? 0 : x + 1, x, x == 0 ? n - 1 : x - 1};
    const int ys[3] = {y + 1 == n ? 0 : y + 1, y, y == 0 ? n - 1 : y - 1};
    float f[9], rho = 0, ux = 0, uy = 0;
#pragma unroll
    for (int q = 0; q < 9; ++q) {
        f[q] = in[(q * n + ys[cy[q] + 1]) * n + xs[cx[q] + 1]];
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
        out[(q * n + y) * n + x] = f[q] + omega * (rest - f[q]);
    }
}
// NOLINTEND(bugprone-narrowing-conversions)

__global__ void advance(const float4* __restrict__ position, const float4* __restrict__ velocity,
                        float4* __restrict__ next, int n) {
    const int i = global_x();
    if (i >= n) {
        return;
    }
    const float4 p = position[i], v = velocity[i];
    next[i] = make_float4(p.x + time_step * v.x, p.y + time_step * v.y, p.z + time_step * v.z,
                          p.w + time_step * v.w);
}

} // namespace
} // namespace bench::peer
