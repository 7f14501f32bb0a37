// Loops that are lambdas, alone and in the two examples that are made of them.
#include "../peer/thrust.hpp"
#include "random_data.hpp"
#include "steps.hpp"

// They mix int, size_t and float as most users' code does.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include "../../examples/cg/solve.hpp"
#include "../../examples/particles/simulate.hpp"
#pragma GCC diagnostic pop

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace bench {
namespace {

Comparison launch_lambda() {
    Steps steps;
    const accel::View a = steps.a;
    const accel::View b = steps.b;
    const accel::View c = steps.c;
    return steps.measure_launches([&](std::size_t count) {
        for (int launch = 0; launch < batch; ++launch) {
            accel::for_each(stream(), lanes, [=](std::size_t i) {
                if (i < count) {
                    c[i] += a[i] * b[i];
                }
            }).value();
        }
        stream().wait().value();
    });
}

Comparison stencil() {
    const int n = 768;
    const std::size_t count = std::size_t{n} * n * n;
    const auto all = random_data<float>(count, 1);
    const accel::View ours = gpu().allocate<float>(count).value();
    const accel::View theirs = gpu().allocate<float>(count).value();
    const auto in = accel::reshape(all, n, n, n).value();
    const auto out = accel::reshape(ours, n, n, n).value();
    const accel::Range inside{1, n - 1};
    const auto smooth = [=](int z, int y, int x) {
        out(z, y, x) =
            0.4F * in(z, y, x) + 0.1F * (in(z, y, x - 1) + in(z, y, x + 1) + in(z, y - 1, x) +
                                         in(z, y + 1, x) + in(z - 1, y, x) + in(z + 1, y, x));
    };
    const Comparison result =
        compare(timed([&] {
                    finish(accel::for_each(stream(), accel::Box{inside, inside, inside}, smooth));
                }),
                timed([&] { peer::smooth(all.data(), theirs.data(), n); }), 0.3);
    require_equal(ours, theirs, 1e-6F);
    return result.milliseconds();
}

Comparison dot(std::size_t count) {
    const auto a = random_data<double>(count, 1);
    const auto b = random_data<double>(count, 2);
    const auto product = [=](std::size_t i) { return a[i] * b[i]; };
    const auto ours = [&] {
        return accel::transform_reduce(gpu(), count, 0.0, accel::Plus{}, product).value();
    };
    const auto theirs = [&, x = a.data(), y = b.data()] { return peer::dot(x, y, count); };
    require_agreement(std::abs(ours() / theirs() - 1), 1e-9);
    return compare(timed(ours), timed(theirs), 0.3).microseconds_for_each(1);
}

/// Runs an example for that many steps, and returns the time of the median one. `keep` gets what
/// each reports.
template <class Report, class Run, class Keep>
double median_step(std::size_t steps, const Run& run, const Keep& keep) {
    // The examples open the default device.
    setenv("ACCEL_DEVICE", gpu().info().id.c_str(), 1);
    std::vector<std::chrono::steady_clock::time_point> times;
    run([&](Report report) {
        times.push_back(std::chrono::steady_clock::now());
        keep(report);
        return times.size() <= steps;
    });
    std::vector<double> seconds(steps);
    for (std::size_t i = 0; i < steps; ++i) {
        seconds[i] = std::chrono::duration<double>(times[i + 1] - times[i]).count();
    }
    std::ranges::sort(seconds);
    return seconds[steps / 2];
}

/// `measure(report)` is a number on which the two sides have to agree after their last step.
template <class Report, class Ours, class Theirs, class Measure>
Comparison compare_examples(std::size_t steps, const Ours& ours, const Theirs& theirs,
                            const Measure& measure, double tolerance) {
    double last[2] = {};
    const auto sample = [&](const auto& run, double& kept) -> Sample {
        return [&] {
            return median_step<Report>(steps, run, [&](Report each) { kept = measure(each); });
        };
    };
    const Comparison result = compare(sample(ours, last[0]), sample(theirs, last[1]), 0.5);
    require_agreement(std::abs(last[0] / last[1] - 1), tolerance);
    return result.microseconds_for_each(1);
}

Comparison conjugate_gradients(int side, std::size_t steps) {
    return compare_examples<double>(
        steps, [=](auto goes_on) { ::cg::solve(side, goes_on); },
        [=](auto goes_on) { peer::solve(side, goes_on); }, [](double residual) { return residual; },
        1e-4);
}

/// The two sides draw different speeds, so their energies agree only as samples of one gas do.
Comparison molecular_dynamics(int side) {
    using particles::Energy;
    return compare_examples<Energy>(
        300, [=](auto goes_on) { particles::simulate(side, goes_on); },
        [=](auto goes_on) { peer::simulate(side, goes_on); },
        [](Energy energy) { return energy.potential; }, 0.02);
}

} // namespace

Group lambda_rows() {
    return {{"lambda/launch", 1, launch_lambda},
            {"lambda/stencil", 1, stencil},
            {"dot/2^23", 1.2, [] { return dot(1 << 23); }},
            {"dot/2^28", 1, [] { return dot(1 << 28); }},
            {"cg/20", 1.3, [] { return conjugate_gradients(20, 25); }},
            {"cg/160", 1.1, [] { return conjugate_gradients(160, 100); }},
            {"particles/128", 1.3, [] { return molecular_dynamics(128); }},
            {"particles/2048", 1.1, [] { return molecular_dynamics(2048); }}};
}

} // namespace bench
