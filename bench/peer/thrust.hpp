// Conjugate gradients in Thrust, and the terms on which accel's solver is compared with it.
#pragma once

#include <cstddef>
#include <vector>

namespace bench::cg {

/// A solver stops when the squared norm of the residual has fallen by this factor.
inline constexpr double reduction = 1e-20;
inline constexpr std::size_t iteration_limit = 1000;

struct Solution {
    std::vector<double> x;
    /// This has the wall-clock time of each iteration.
    std::vector<double> seconds;
};

} // namespace bench::cg

namespace bench::peer {

/// Builds and solves the system on a grid of side^3 points, in memory of its own.
cg::Solution solve_with_thrust(int side);

} // namespace bench::peer
