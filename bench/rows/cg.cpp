// A whole solver, in which kernels, algorithms and waits alternate, beside the same in Thrust.
#include "../data.hpp"
#include "../peer/thrust.hpp"
#include "gpu.hpp"
#include "sparse_system.hpp"

#include <algorithm>

namespace bench {
namespace {

cg::Solution solve_with_accel(int side) {
    SparseSystem system(gpu(), side);
    const std::size_t n = system.rows;
    auto& r = system.right_side;
    auto x = gpu().allocate<double>(n).value();
    auto p = gpu().allocate<double>(n).value();
    auto q = gpu().allocate<double>(n).value();
    auto products = gpu().allocate<double>(n).value();
    accel::copy(stream(), r, p).value();
    const auto dot = [&](const accel::Buffer<double>& a, const accel::Buffer<double>& b) -> double {
        accel::transform(stream(), a, b, products, accel::Multiplies{}).value();
        return accel::reduce(gpu(), products).value();
    };

    cg::Solution solution;
    double rr = dot(r, r);
    const double goal = cg::reduction * rr;
    while (rr > goal && solution.seconds.size() < cg::iteration_limit) {
        solution.seconds.push_back(seconds_of([&] {
            accel::launch<cg::spmv>(stream(), accel::Threads{n}, system.starts, system.columns,
                                    system.values, p, q)
                .value();
            const double pq = dot(p, q);
            accel::transform(stream(), p, x, x, cg::Axpy{rr / pq}).value();
            accel::transform(stream(), q, r, r, cg::Axpy{-rr / pq}).value();
            const double next = dot(r, r);
            accel::transform(stream(), p, r, p, cg::Axpy{next / rr}).value();
            rr = next;
        }));
    }
    stream().wait().value();
    solution.x = x.download().value();
    return solution;
}

/// A sample solves the system, keeps the solution in `last`, and counts its median iteration.
Sample iteration_of(cg::Solution (*solve)(int), int side, cg::Solution& last) {
    return [solve, side, &last] {
        last = solve(side);
        require(!last.seconds.empty() && last.seconds.size() < cg::iteration_limit,
                "a solver did not converge");
        std::ranges::sort(last.seconds);
        return last.seconds[last.seconds.size() / 2];
    };
}

Comparison conjugate_gradients(int side) {
    cg::Solution ours;
    cg::Solution theirs;
    Comparison result = compare(iteration_of(solve_with_accel, side, ours),
                                iteration_of(peer::solve_with_thrust, side, theirs), 0.5);
    require_agreement(relative_difference(ours.x.data(), theirs.x.data(), ours.x.size()), 1e-6);
    result.note = std::to_string(ours.seconds.size()) + " iterations, and the peer " +
                  std::to_string(theirs.seconds.size());
    return result.microseconds_for_each(1);
}

} // namespace

Group cg_rows() {
    return {{"cg/20", 1.5, [] { return conjugate_gradients(20); }},
            {"cg/160", 1.1, [] { return conjugate_gradients(160); }}};
}

} // namespace bench
