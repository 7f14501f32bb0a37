// examples/cg/solve.hpp in Thrust.
#pragma once

#include "pool.cuh"

#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/transform_reduce.h>

namespace bench::peer::cg {

/// Calls `visit(column, value)` for each entry of a row, on a grid of side^3 points.
template <class Visit>
__device__ void entries(int row, int side, Visit visit) {
    const int x = row % side, y = row / side % side, z = row / side / side;
    for (int k = z - 1; k <= z + 1; ++k) {
        for (int j = y - 1; j <= y + 1; ++j) {
            for (int i = x - 1; i <= x + 1; ++i) {
                if (i >= 0 && i < side && j >= 0 && j < side && k >= 0 && k < side) {
                    const int column = (k * side + j) * side + i;
                    visit(column, column == row ? 26.0 : -1.0);
                }
            }
        }
    }
}

/// Iterates while `goes_on(squared residual)`. Every element of the true solution is 1.
inline std::vector<double> solve(int side, const std::function<bool(double)>& goes_on) {
    const int n = side * side * side;
    const thrust::counting_iterator<int> rows(0);
    const auto sum = [&](const auto& term) {
        return thrust::transform_reduce(pooled(), rows, rows + n, term, 0.0, cuda::std::plus{});
    };

    thrust::device_vector<int> starts(n + 1);
    int* start = starts.data().get();
    thrust::for_each_n(pooled(), rows, n, [=] __device__(int i) {
        entries(i, side, [&](int, double) { ++start[i]; });
    });
    thrust::exclusive_scan(pooled(), start, start + n + 1, start);
    thrust::device_vector<int> columns(starts.back());
    thrust::device_vector<double> values(columns.size()), xs(n), rs(n), ps(n), qs(n);
    int* column = columns.data().get();
    double *value = values.data().get(), *x = xs.data().get(), *r = rs.data().get();
    double *p = ps.data().get(), *q = qs.data().get();
    double rr = sum([=] __device__(int i) -> double {
        int at = start[i];
        entries(i, side, [&](int j, double entry) {
            column[at] = j;
            value[at++] = entry;
            p[i] = r[i] += entry;
        });
        return r[i] * r[i];
    });

    while (goes_on(rr)) {
        thrust::for_each_n(pooled(), rows, n, [=] __device__(int i) {
            double total = 0;
            for (int j = start[i], end = start[i + 1]; j < end; ++j) {
                total += value[j] * p[column[j]];
            }
            q[i] = total;
        });
        const double alpha = rr / sum([=] __device__(int i) -> double { return p[i] * q[i]; });
        const double next = sum([=] __device__(int i) -> double {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            return r[i] * r[i];
        });
        const double beta = next / std::exchange(rr, next);
        thrust::for_each_n(pooled(), rows, n, [=] __device__(int i) { p[i] = r[i] + beta * p[i]; });
    }
    std::vector<double> solution(n);
    thrust::copy(xs.begin(), xs.end(), solution.begin());
    return solution;
}

} // namespace bench::peer::cg
