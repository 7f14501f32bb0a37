// Each workload as the plain loop that one would write for one CPU core.
#include "../data.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <cmath>

namespace bench::peer {
namespace {

using namespace problem;

Filter filter;
Coefficients coefficients;

void sgemm(const float* a, const float* b, float* c, int n) {
    std::fill_n(c, n * n, 0.0f);
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < n; ++k) {
            for (int j = 0; j < n; ++j) {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

void transpose(const float* in, float* out, int n) {
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            out[x * n + y] = in[y * n + x];
        }
    }
}

void nbody(const float* body, float* pull, int n) {
    for (int i = 0; i < 4 * n; i += 4) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < 4 * n; j += 4) {
            const float dx = body[j] - body[i], dy = body[j + 1] - body[i + 1],
                        dz = body[j + 2] - body[i + 2];
            const float inverse = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
            const float s = body[j + 3] * inverse * inverse * inverse;
            ax += dx * s, ay += dy * s, az += dz * s;
        }
        pull[i] = ax, pull[i + 1] = ay, pull[i + 2] = az, pull[i + 3] = 0;
    }
}

void stencil(const float* in, float* out, int n) {
    for (int z = 0; z < n; ++z) {
        for (int y = 0; y < n; ++y) {
            const int row = (z * n + y) * n;
            if (z == 0 || y == 0 || z == n - 1 || y == n - 1) {
                std::copy_n(in + row, n, out + row);
                continue;
            }
            out[row] = in[row], out[row + n - 1] = in[row + n - 1];
            for (int i = row + 1; i < row + n - 1; ++i) {
                out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] +
                                                in[i - n * n] + in[i + n * n]);
            }
        }
    }
}

void convolve(const float* in, float* out, int n) {
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            float sum = 0;
            for (int j = 0; j < taps; ++j) {
                for (int i = 0; i < taps; ++i) {
                    sum += filter.weight[j][i] * in[(y + j) * (n + 2 * radius) + x + i];
                }
            }
            out[y * n + x] = sum;
        }
    }
}

void horner(const float* x, int terms, float* y, int n) {
    for (int i = 0; i < n; ++i) {
        float sum = 0;
        for (int k = 0; k < terms; ++k) {
            sum = sum * x[i] + coefficients.at[k];
        }
        y[i] = sum;
    }
}

template <class T>
void spmv(const int* starts, const int* columns, const T* values, const T* x, T* y, int rows) {
    for (int row = 0; row < rows; ++row) {
        T sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) {
            sum += values[k] * x[columns[k]];
        }
        y[row] = sum;
    }
}

void histogram(const std::uint8_t* bytes, std::size_t n, unsigned* counts, int) {
    for (std::size_t i = 0; i < n; ++i) {
        ++counts[bytes[i]];
    }
}

float normal_cdf(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * std::fabs(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * std::exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

void black_scholes(const float* spot, const float* strike, const float* years, float* prices,
                   int n) {
    for (int i = 0; i < n; ++i) {
        const float s = spot[i], x = strike[i], t = years[i], spread = volatility * std::sqrt(t);
        const float d1 = (std::log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
        const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread),
                    discounted = x * std::exp(-rate * t);
        prices[i] = s * n1 - discounted * n2;
        prices[n + i] = discounted * (1.0f - n2) - s * (1.0f - n1);
    }
}

void monte_carlo(float* payoff, int n) {
    constexpr float dt = 1.0f / path_steps;
    for (int i = 0; i < n; ++i) {
        auto state = static_cast<std::uint32_t>(i);
        state = (state ^ state >> 16) * 0x85ebca6bu;
        state = (state ^ state >> 13) * 0xc2b2ae35u;
        state ^= state >> 16;
        const auto uniform = [&] {
            state = state * 1664525u + 1013904223u;
            return static_cast<float>((state >> 8) + 1) * (1.0f / 16777216.0f);
        };
        float price = 100, total = 0;
        for (int step = 0; step < path_steps; ++step) {
            const float u = uniform(), v = uniform();
            const float normal =
                std::sqrt(std::fabs(2.0f * std::log(u))) * std::cos(6.2831853f * v);
            price *= std::exp((rate - 0.5f * volatility * volatility) * dt +
                              volatility * 0.0625f * normal);
            total += price;
        }
        payoff[i] = std::fmax(total * dt - 100.0f, 0.0f);
    }
}

void softmax(const float* in, float* out, int rows, int columns) {
    for (int row = 0; row < rows; ++row, in += columns, out += columns) {
        const float top = *std::max_element(in, in + columns);
        float total = 0;
        for (int i = 0; i < columns; ++i) {
            total += std::exp(in[i] - top);
        }
        for (int i = 0; i < columns; ++i) {
            out[i] = std::exp(in[i] - top) / total;
        }
    }
}

void boltzmann(const float* in, float* out, int n) {
    constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            const int xs[3] = {x + 1 == n ? 0 : x + 1, x, x == 0 ? n - 1 : x - 1};
            const int ys[3] = {y + 1 == n ? 0 : y + 1, y, y == 0 ? n - 1 : y - 1};
            float f[9], rho = 0, ux = 0, uy = 0;
            for (int q = 0; q < 9; ++q) {
                f[q] = in[(q * n + ys[cy[q] + 1]) * n + xs[cx[q] + 1]];
                rho += f[q];
                ux += static_cast<float>(cx[q]) * f[q];
                uy += static_cast<float>(cy[q]) * f[q];
            }
            ux /= rho, uy /= rho;
            for (int q = 0; q < 9; ++q) {
                const float w = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
                const float cu =
                    3 * (static_cast<float>(cx[q]) * ux + static_cast<float>(cy[q]) * uy);
                const float rest = w * rho * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
                out[(q * n + y) * n + x] = f[q] + omega * (rest - f[q]);
            }
        }
    }
}

void advance(const float* position, const float* velocity, float* next, int n) {
    for (int i = 0; i < 4 * n; ++i) {
        next[i] = position[i] + time_step * velocity[i];
    }
}

} // namespace

Workloads plain_loops() {
    return {
        .sgemm = sgemm,
        .transpose = transpose,
        .nbody = nbody,
        .stencil = stencil,
        .set_filter = [](const Filter& values) { filter = values; },
        .convolve = convolve,
        .set_coefficients = [](const Coefficients& values) { coefficients = values; },
        .horner = horner,
        .spmv = spmv<float>,
        .spmv_of_doubles = spmv<double>,
        .histogram = histogram,
        .black_scholes = black_scholes,
        .monte_carlo = monte_carlo,
        .softmax = softmax,
        .boltzmann = boltzmann,
        .advance = advance,
        .difference = relative_difference<float>,
        .difference_of_doubles = relative_difference<double>,
    };
}

} // namespace bench::peer
