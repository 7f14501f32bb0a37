// The 27-point matrix, which accel and nvcc both compile.
#pragma once

#ifdef __CUDACC__
#define BENCH_HOST_DEVICE __host__ __device__
#else
#define BENCH_HOST_DEVICE
#endif

namespace bench::cg {

/// Calls `visit(column, value)` for each entry of a row of the matrix on a grid of m^3 points.
template <class Visit>
BENCH_HOST_DEVICE void stencil(int row, int m, Visit visit) {
    const int x = row % m, y = row / m % m, z = row / m / m;
    for (int k = z - 1; k <= z + 1; ++k) {
        for (int j = y - 1; j <= y + 1; ++j) {
            for (int i = x - 1; i <= x + 1; ++i) {
                if (i >= 0 && i < m && j >= 0 && j < m && k >= 0 && k < m) {
                    const int column = (k * m + j) * m + i;
                    visit(column, column == row ? 26.0 : -1.0);
                }
            }
        }
    }
}

} // namespace bench::cg
