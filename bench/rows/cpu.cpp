// The CPU backend beside OpenMP and the standard library.
#include "cpu.hpp"
#include "../data.hpp"
#include "../plain_kernels.hpp"

#include <accel/parallel.hpp>

#include <random>

namespace bench {
namespace {

#ifdef _OPENMP

void openmp_add(const float* a, const float* b, float* c, std::size_t count, int threads) {
#pragma omp parallel for simd num_threads(threads)
    for (std::size_t i = 0; i < count; ++i) {
        c[i] = a[i] + b[i];
    }
}

Comparison cpu_add(std::size_t count) {
    const auto cpu = accel::Device::open("cpu").value();
    const auto threads = static_cast<int>(cpu.info().compute_units);
    auto a = cpu.allocate<float>(count, accel::uninitialized).value();
    auto b = cpu.allocate<float>(count, accel::uninitialized).value();
    auto c = cpu.allocate<float>(count).value();
    fill_random(a.span(), seed_a);
    fill_random(b.span(), seed_b);
    const auto ours = [&] { accel::run<add>(cpu, accel::Threads{count}, a, b, c).value(); };
    const auto theirs = [&] { openmp_add(a.data(), b.data(), c.data(), count, threads); };

    ours();
    require(is_a_plus_b(c.span()), "accel's result is wrong");
    accel::fill(c, 0).value();
    theirs();
    require(is_a_plus_b(c.span()), "the peer's result is wrong");
    Comparison result =
        compare(undisturbed(ours), undisturbed(theirs), 1.2).bandwidth(3 * count * sizeof(float));
    result.note = std::to_string(threads) + " threads";
    return result;
}

#else

Comparison cpu_add(std::size_t) { throw Skipped("it needs OpenMP and the CPU backend"); }

#endif

Comparison cpu_sort(std::size_t count) {
    const accel::Device cpu = open_cpu();
    std::vector<std::uint32_t> original(count);
    std::ranges::generate(original, std::mt19937());
    auto ours = cpu.upload(original).value();
    std::vector<std::uint32_t> theirs;
    Comparison result = compare(
        [&] {
            accel::copy(original, ours).value();
            return seconds_of([&] { accel::sort(cpu, ours).value(); });
        },
        [&] {
            theirs = original;
            return seconds_of([&] { std::sort(theirs.begin(), theirs.end()); });
        },
        0);
    require(ours.download().value() == theirs, "accel's result is wrong");
    result.note = std::to_string(cpu.info().compute_units) + " threads, and the peer 1";
    return result.milliseconds();
}

} // namespace

Group cpu_rows(const Settings& settings) {
    // A quarter of the GPU's arrays is still far larger than any cache.
    return {{"cpu_add", 0.9, [=] { return cpu_add(settings.bytes / sizeof(float) / 4); }},
            {"cpu_sort", 4, [=] { return cpu_sort(settings.bytes / 64); }}};
}

} // namespace bench
