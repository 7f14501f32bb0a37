// Ordinary checked kernels, beside unchecked CUDA on a GPU, and beside plain loops on one CPU core.
#include "../fast_kernels.hpp"
#include "cpu.hpp"
#include "gpu.hpp"
#include "sparse_system.hpp"
#include "testbed.hpp"

#include <cstring>
#include <sched.h>

namespace bench {
namespace {
namespace workload {

using accel::Block, accel::Grid, accel::Shape, accel::Threads;
using textbook::Precise;
using namespace problem;
using Peer = const peer::Workloads&;

/// The GPU sizes that depend on this fill an H100 or an H200 evenly.
constexpr unsigned multiprocessors = 132;

/// A kernel takes its small table in a buffer or as an argument. The peer's is the same for both.
enum class Table { in_buffer, by_value };

template <class Struct>
Struct downloaded_as(const accel::Buffer<float>& floats) {
    Struct result;
    std::memcpy(&result, floats.download().value().data(), sizeof result);
    return result;
}

Comparison sgemm(Testbed& bed) {
    const unsigned n = bed.size(4096, 512);
    const auto side = static_cast<int>(n);
    auto a = bed.random(n * n, -1, 1);
    auto b = bed.random(n * n, -1, 1);
    auto c = bed.zeros(n * n);
    const Shape shape{Grid{n / gemm_tile, n / gemm_tile}, Block{256}};
    return bed.check_and_time(c, 1e-5, bed.launcher<textbook::sgemm>(shape, a, b, c, side),
                              [&](Peer with) { with.sgemm(a.data(), b.data(), c.data(), side); });
}

Comparison transpose(Testbed& bed) {
    const unsigned n = bed.size(20480, 1056);
    const auto side = static_cast<int>(n);
    auto in = bed.random(n * n, -1, 1);
    auto out = bed.zeros(n * n);
    const Shape shape{Grid{n / 32, n / 32}, Block{32, 8}};
    return bed.check_and_time(out, 0, bed.launcher<textbook::transpose>(shape, in, out, side),
                              [&](Peer with) { with.transpose(in.data(), out.data(), side); });
}

template <class Math>
Comparison nbody(Testbed& bed) {
    const unsigned n = bed.size(multiprocessors * 2 * nbody_tile, 2048);
    auto in = bed.random(4 * n, 0, 1);
    auto out = bed.zeros(4 * n);
    auto bodies = bed.as_vectors<Aligned4>(in);
    auto pull = bed.as_vectors<Aligned4>(out);
    const Shape shape{Grid{n / nbody_tile}, Block{nbody_tile}};
    return bed.check_and_time(
        out, 1e-4, bed.launcher<textbook::nbody<Math>>(shape, bodies, pull),
        [&](Peer with) { with.nbody(in.data(), out.data(), static_cast<int>(n)); });
}

Comparison stencil(Testbed& bed) {
    const unsigned n = bed.size(768, 128);
    const auto side = static_cast<int>(n);
    auto in = bed.random(n * n * n, 0, 1);
    auto out = bed.zeros(n * n * n);
    const Shape shape{Grid{n / 64, n / 2, n / 2}, Block{64, 2, 2}};
    return bed.check_and_time(out, 1e-6, bed.launcher<textbook::stencil>(shape, in, out, side),
                              [&](Peer with) { with.stencil(in.data(), out.data(), side); });
}

template <Table Where>
Comparison convolve(Testbed& bed) {
    const unsigned n = bed.size(12288, 1024);
    const auto side = static_cast<int>(n);
    const unsigned padded = n + 2 * radius;
    auto in = bed.random(padded * padded, 0, 1);
    auto weights = bed.random(taps * taps, 0, 1);
    auto out = bed.zeros(n * n);
    const auto filter = downloaded_as<Filter>(weights);
    bed.set_up_peers([&](Peer with) { with.set_filter(filter); });
    const Shape shape{Grid{n / 32, n / 8}, Block{32, 8}};
    const auto ours = Where == Table::by_value
                          ? bed.launcher<textbook::convolve_by_value>(shape, in, filter, out, side)
                          : bed.launcher<textbook::convolve>(shape, in, weights, out, side);
    return bed.check_and_time(out, 1e-5, ours,
                              [&](Peer with) { with.convolve(in.data(), out.data(), side); });
}

Comparison spmv(Testbed& bed) {
    const unsigned n = bed.size(1 << 24, 1 << 18);
    std::vector<int> offsets(n + 1);
    for (unsigned row = 0; row < n; ++row) {
        offsets[row + 1] = offsets[row] + 4 + static_cast<int>(textbook::scramble(row) % 17);
    }
    auto starts = bed.device().upload(offsets).value();
    auto columns = bed.zeros<int>(static_cast<std::size_t>(offsets[n]));
    accel::run<textbook::band>(bed.device(), Threads{n}, starts, columns).value();
    auto values = bed.random(columns.size(), -1, 1);
    auto x = bed.random(n, -1, 1);
    auto y = bed.zeros(n);
    const auto ours = bed.launcher<textbook::spmv>(Threads{n}, starts, columns, values, x, y);
    return bed.check_and_time(y, 1e-5, ours, [&](Peer with) {
        with.spmv(starts.data(), columns.data(), values.data(), x.data(), y.data(),
                  static_cast<int>(n));
    });
}

Comparison histogram(Testbed& bed) {
    const std::size_t n = bed.size(1 << 30, 1 << 22);
    const unsigned blocks = bed.size(multiprocessors * 8, 8);
    auto bytes = bed.random<std::uint8_t>(n, 0, 255.99F);
    auto counts = bed.zeros<unsigned>(bins);
    const auto [ours, theirs] = bed.sides(
        bed.launcher<textbook::histogram>(Shape{Grid{blocks}, Block{bins}}, bytes, counts),
        [&](Peer with) {
            with.histogram(bytes.data(), n, counts.data(), static_cast<int>(blocks));
        });
    bed.run_and_wait(theirs);
    const auto expected = counts.download().value();
    accel::fill(counts, 0).value();
    bed.run_and_wait(ours);
    require(counts.download().value() == expected, "accel's counts and the peer's differ");
    return bed.time(ours, theirs);
}

template <class Math>
Comparison black_scholes(Testbed& bed) {
    const unsigned n = bed.size(3 << 26, 1 << 19);
    auto spot = bed.random(n, 5, 30);
    auto strike = bed.random(n, 1, 100);
    auto years = bed.random(n, 0.25F, 10);
    auto prices = bed.zeros(2 * n);
    const auto ours =
        bed.launcher<textbook::black_scholes<Math>>(Threads{n}, spot, strike, years, prices);
    return bed.check_and_time(prices, 1e-5, ours, [&](Peer with) {
        with.black_scholes(spot.data(), strike.data(), years.data(), prices.data(),
                           static_cast<int>(n));
    });
}

template <class Math>
Comparison softmax(Testbed& bed) {
    constexpr int columns = 4096;
    const unsigned n = bed.size(1 << 17, 256);
    const auto rows = static_cast<int>(n);
    auto in = bed.random(std::size_t{n} * columns, -8, 8);
    auto out = bed.zeros(in.size());
    const Shape shape{Grid{n}, Block{softmax_threads}};
    const auto ours = bed.launcher<textbook::softmax<Math>>(shape, in, out, rows, columns);
    return bed.check_and_time(
        out, 1e-4, ours, [&](Peer with) { with.softmax(in.data(), out.data(), rows, columns); });
}

template <class Math>
Comparison monte_carlo(Testbed& bed) {
    const unsigned n = bed.size(1 << 22, 1 << 11);
    auto payoff = bed.zeros(n);
    const auto ours = bed.launcher<textbook::monte_carlo<Math>>(Threads{n}, payoff);
    return bed.check_and_time(payoff, 1e-4, ours, [&](Peer with) {
        with.monte_carlo(payoff.data(), static_cast<int>(n));
    });
}

Comparison boltzmann(Testbed& bed) {
    const unsigned n = bed.size(8192, 640);
    const auto side = static_cast<int>(n);
    auto in = bed.random(9 * n * n, 0.05F, 0.15F);
    auto out = bed.zeros(9 * n * n);
    const Shape shape{Grid{n / 128, n / 2}, Block{128, 2}};
    return bed.check_and_time(out, 1e-5, bed.launcher<textbook::boltzmann>(shape, in, out, side),
                              [&](Peer with) { with.boltzmann(in.data(), out.data(), side); });
}

Comparison float4(Testbed& bed) {
    const unsigned n = bed.size(1 << 26, 1 << 20);
    auto p = bed.random(4 * n, -1, 1);
    auto v = bed.random(4 * n, -1, 1);
    auto out = bed.zeros(4 * n);
    auto position = bed.as_vectors<Plain4>(p);
    auto velocity = bed.as_vectors<Plain4>(v);
    auto next = bed.as_vectors<Plain4>(out);
    const auto ours = bed.launcher<textbook::advance<Plain4>>(Threads{n}, position, velocity, next);
    return bed.check_and_time(out, 1e-6, ours, [&](Peer with) {
        with.advance(p.data(), v.data(), out.data(), static_cast<int>(n));
    });
}

template <Table Where>
Comparison horner(Testbed& bed) {
    constexpr int terms = 48;
    const unsigned n = bed.size(1 << 28, 1 << 18);
    auto x = bed.random(n, -0.9F, 0.9F);
    auto buffer = bed.random(sizeof(Coefficients) / sizeof(float), -1, 1);
    auto y = bed.zeros(n);
    const auto table = downloaded_as<Coefficients>(buffer);
    bed.set_up_peers([&](Peer with) { with.set_coefficients(table); });
    const auto ours = Where == Table::by_value
                          ? bed.launcher<textbook::horner_by_value>(Threads{n}, x, table, terms, y)
                          : bed.launcher<textbook::horner>(Threads{n}, x, buffer, terms, y);
    return bed.check_and_time(y, 1e-5, ours, [&](Peer with) {
        with.horner(x.data(), terms, y.data(), static_cast<int>(n));
    });
}

Comparison spmv27(Testbed& bed) {
    SparseSystem a(bed.device(), static_cast<int>(bed.size(200, 64)));
    auto x = bed.random<double>(a.rows, -1, 1);
    auto y = bed.zeros<double>(a.rows);
    const auto ours = bed.launcher<cg::spmv>(Threads{a.rows}, a.starts, a.columns, a.values, x, y);
    return bed.check_and_time(y, 1e-12, ours, [&](Peer with) {
        with.spmv_of_doubles(a.starts.data(), a.columns.data(), a.values.data(), x.data(), y.data(),
                             static_cast<int>(a.rows));
    });
}

struct Named {
    const char* name;
    Comparison (*measure)(Testbed&);
};

constexpr Named all[] = {
    {"sgemm", sgemm},
    {"transpose", transpose},
    {"nbody", nbody<Precise>},
    {"stencil", stencil},
    {"convolve", convolve<Table::in_buffer>},
    {"spmv", spmv},
    {"histogram", histogram},
    {"black_scholes", black_scholes<Precise>},
    {"softmax", softmax<Precise>},
    {"monte_carlo", monte_carlo<Precise>},
    {"boltzmann", boltzmann},
    {"float4", float4},
    {"horner", horner<Table::in_buffer>},
    {"spmv27", spmv27},
};

Testbed on_one_core(const Settings& settings) {
    static const accel::Stream pinned = [] {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        CPU_SET(static_cast<unsigned>(sched_getcpu()), &cores);
        require(sched_setaffinity(0, sizeof cores, &cores) == 0,
                "cannot keep the process on one core");
        const accel::Device cpu = open_cpu();
        require(cpu.info().compute_units == 1, "accel has more than one worker on one core");
        return cpu.create_stream().value();
    }();
    return {pinned, peer::plain_loops(), settings};
}

using MakeTestbed = Testbed (*)(const Settings&);

Row make_row(const std::string& prefix, Named workload, double goal, MakeTestbed make,
             const Settings& settings) {
    return {prefix + '/' + workload.name, goal, [=] {
                Testbed bed = make(settings);
                Comparison result = workload.measure(bed);
                // The pool would otherwise keep gigabytes that the next row has no use for.
                bed.device().wait().value();
                bed.device().trim().value();
                return result;
            }};
}

Group make_family(const Family& family, MakeTestbed make, const Settings& settings) {
    Group rows;
    for (const Named& workload : all) {
        rows.push_back(make_row(family.name, workload, family.slowest_goal, make, settings));
        rows.back().family = &family;
    }
    return rows;
}

#if BENCH_HAS_CUDA

Testbed on_gpu(const Settings& settings) {
    return {stream(), peer::cuda_kernels(stream().native_handle()), settings};
}

Testbed beside_same_source(const Settings& settings) {
    return {stream(), peer::cuda_kernels(stream().native_handle()), settings,
            peer::ported_kernels()};
}

Testbed beside_fast_math(const Settings& settings) {
    return {stream(), peer::fast_cuda_kernels(stream().native_handle()), settings};
}

#endif

} // namespace workload
} // namespace

Group cpu_workload_rows(const Settings& settings) {
    static constexpr Family family{"cpu_workload", std::size(workload::all), 0.8, 0.25};
    return workload::make_family(family, workload::on_one_core, settings);
}

#if BENCH_HAS_CUDA

Group gpu_workload_rows(const Settings& settings) {
    static constexpr Family family{"workload", std::size(workload::all), 1.1, 0.9};
    return workload::make_family(family, workload::on_gpu, settings);
}

Group ported_rows(const Settings& settings) {
    static constexpr Family family{"ported", std::size(workload::all), 1.0, 0.9};
    return workload::make_family(family, workload::beside_same_source, settings);
}

Group fast_math_rows(const Settings& settings) {
    using namespace workload;
    Group rows;
    for (const Named& each : {Named{"nbody", nbody<FastMath>},
                              {"softmax", softmax<FastMath>},
                              {"black_scholes", black_scholes<FastMath>},
                              {"monte_carlo", monte_carlo<FastMath>}}) {
        rows.push_back(make_row("fast_math", each, 0.95, beside_fast_math, settings));
    }
    return rows;
}

Group by_value_rows(const Settings& settings) {
    using namespace workload;
    return {make_row("by_value", {"convolve", convolve<Table::by_value>}, 0.9, on_gpu, settings),
            make_row("by_value", {"horner", horner<Table::by_value>}, 0.9, on_gpu, settings)};
}

#endif

} // namespace bench
