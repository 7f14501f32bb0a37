// Kernels with barriers on the CPU backend, beside PoCL with as many threads.
#include "../data.hpp"
#include "../peer/pocl.hpp"
#include "../workload_kernels.hpp"
#include "cpu.hpp"

namespace bench {
namespace {

accel::Device open_cpu_and_pocl() {
    accel::Device cpu = open_cpu();
    peer::open_pocl(cpu.info().compute_units);
    return cpu;
}

accel::Buffer<float> random_floats(const accel::Device& cpu, std::size_t count,
                                   std::uint64_t seed) {
    auto buffer = cpu.allocate<float>(count, accel::uninitialized).value();
    fill_random(buffer.span(), seed);
    return buffer;
}

/// `ours` writes `out`.
Comparison beside_pocl(const accel::Device& cpu, const accel::Buffer<float>& out,
                       const std::function<void()>& ours, const peer::PoclKernel& theirs) {
    ours();
    theirs.run();
    require_agreement(relative_difference(out.data(), theirs.download().data(), out.size()), 1e-5);
    Comparison result = compare(undisturbed(ours), undisturbed(theirs.run), 1.2).milliseconds();
    result.note = std::to_string(cpu.info().compute_units) + " threads";
    return result;
}

Comparison tiled_product() {
    constexpr std::size_t n = 512;
    const accel::Device cpu = open_cpu_and_pocl();
    auto a = random_floats(cpu, n * n, seed_a);
    auto b = random_floats(cpu, n * n, seed_b);
    auto c = cpu.allocate<float>(n * n).value();
    const accel::Shape shape{accel::Grid{n / 16, n / 16}, accel::Block{16, 16}};
    const auto ours = [&] { accel::run<barriers::matmul>(cpu, shape, a, b, c, n).value(); };
    return beside_pocl(cpu, c, ours, peer::pocl_matmul(a.span(), b.span(), n));
}

Comparison tree_reduction() {
    constexpr unsigned blocks = 4096;
    const accel::Device cpu = open_cpu_and_pocl();
    auto in = random_floats(cpu, blocks * 256, seed_a);
    auto out = cpu.allocate<float>(blocks).value();
    const accel::Shape shape{accel::Grid{blocks}, accel::Block{256}};
    const auto ours = [&] { accel::run<barriers::reduce>(cpu, shape, in, out).value(); };
    return beside_pocl(cpu, out, ours, peer::pocl_reduce(in.span()));
}

} // namespace

Group pocl_rows() {
    return {{"pocl/matmul", 1, tiled_product}, {"pocl/reduction", 1, tree_reduction}};
}

} // namespace bench
