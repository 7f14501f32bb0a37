// The kernels that build and multiply the 27-point matrix, in compressed sparse rows. Like those
// of textbook.hpp, they are not to be tuned.
#pragma once

#include "matrix27.hpp"

#include <accel/kernel.hpp>

namespace bench::cg {

using accel::Span;

inline void row_lengths(int m, Span<int> start) {
    stencil(int(accel::index()), m, [&](int, double) { ++start[accel::index()]; });
}

/// `b` gets the sums of the rows, so every element of the solution is 1.
inline void assemble(int m, Span<const int> start, Span<int> col, Span<double> val,
                     Span<double> b) {
    const auto i = accel::index();
    int at = start[i];
    stencil(int(i), m, [&](int c, double a) {
        col[at] = c;
        val[at++] = a;
        b[i] += a;
    });
}

inline void spmv(Span<const int> start, Span<const int> col, Span<const double> val,
                 Span<const double> x, Span<double> y) {
    const auto i = accel::index();
    double sum = 0;
    for (int j = start[i], end = start[i + 1]; j < end; ++j) {
        sum += val[j] * x[col[j]];
    }
    y[i] = sum;
}

} // namespace bench::cg
