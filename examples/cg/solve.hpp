// Conjugate gradients on the 27-point matrix of a cubic grid, in compressed sparse rows.
#pragma once

#include <accel/parallel.hpp>

namespace cg {

/// Calls `visit(column, value)` for each entry of a row, on a grid of side^3 points.
template <class Visit>
void entries(int row, int side, Visit visit) {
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
template <class GoesOn>
std::vector<double> solve(int side, GoesOn goes_on) {
    const auto stream = accel::Device::open().value().create_stream().value();
    const int n = side * side * side;
    const auto sum = [&](const auto& term) {
        return accel::transform_reduce(stream, n, 0.0, accel::Plus{}, term).value();
    };

    const accel::View start = stream.allocate<int>(n + 1).value();
    accel::for_each(stream, n, [=](int i) {
        entries(i, side, [&](int, double) { ++start[i]; });
    }).value();
    accel::exclusive_scan(stream, start, start).value();
    const accel::View column = stream.allocate<int>(start.read(n).value()).value();
    const accel::View value = stream.allocate<double>(column.size()).value();
    const auto zeros = [&] { return stream.allocate<double>(n).value(); };
    const accel::View<double> x = zeros(), r = zeros(), p = zeros(), q = zeros();
    double rr = sum([=](int i) {
        int at = start[i];
        entries(i, side, [&](int j, double entry) {
            column[at] = j;
            value[at++] = entry;
            p[i] = r[i] += entry;
        });
        return r[i] * r[i];
    });

    while (goes_on(rr)) {
        accel::for_each(stream, n, [=](int i) {
            double total = 0;
            for (int j = start[i], end = start[i + 1]; j < end; ++j) {
                total += value[j] * p[column[j]];
            }
            q[i] = total;
        }).value();
        const double alpha = rr / sum([=](int i) { return p[i] * q[i]; });
        const double next = sum([=](int i) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            return r[i] * r[i];
        });
        const double beta = next / std::exchange(rr, next);
        accel::for_each(stream, n, [=](int i) { p[i] = r[i] + beta * p[i]; }).value();
    }
    return x.download().value();
}

} // namespace cg
