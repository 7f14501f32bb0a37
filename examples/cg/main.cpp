// Solves a sparse system whose solution is known.
#include "../arguments.hpp"
#include "solve.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

int main(int argc, char** argv) try {
    const auto side = static_cast<int>(example::Arguments(argc, argv, {"side"}).number(0, 40, 400));
    int iterations = -1;
    double first = 0;
    const std::vector<double> x = cg::solve(side, [&](double residual) {
        first = ++iterations == 0 ? residual : first;
        return residual > 1e-20 * first && iterations < 2000;
    });

    const auto is_right = [](double value) { return std::abs(value - 1) < 1e-6; };
    example::require(std::all_of(x.begin(), x.end(), is_right), "the solution is wrong");
    std::printf("solved for %zu unknowns in %d iterations\n", x.size(), iterations);
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
