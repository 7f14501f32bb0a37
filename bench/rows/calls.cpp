// What one small call costs.
#include "../plain_kernels.hpp"
#include "../service_kernels.hpp"
#include "gpu.hpp"

namespace bench {
namespace {

constexpr int batch = 1000;
constexpr std::size_t lanes = 32;
constexpr double seconds_per_row = 0.4;

struct Steps {
    const accel::Buffer<float> a = gpu().upload(std::vector(lanes, 2.0F)).value();
    const accel::Buffer<float> b = gpu().upload(std::vector(lanes, 3.0F)).value();
    accel::Buffer<float> c = gpu().allocate<float>(lanes).value();

    accel::Result<> launch_batch(const accel::Stream& queue, std::size_t count) {
        for (int i = 0; i < batch; ++i) {
            ACCEL_TRY(accel::launch<step>(queue, accel::Threads{lanes}, a, b, c, count));
        }
        return accel::success();
    }

    /// Both sides do a batch of steps that count, and then are timed on steps that do nothing.
    template <class Ours>
    Comparison measure(Ours ours, void (*theirs)(peer::Arrays, int)) {
        const auto has_had = [&](float steps) {
            return c.download().value() == std::vector(lanes, 6 * steps);
        };
        ours(lanes);
        require(has_had(batch), "accel's result is wrong");
        theirs({a.data(), b.data(), c.data(), lanes}, batch);
        require(has_had(2 * batch), "the peer's result is wrong");
        const peer::Arrays idle{a.data(), b.data(), c.data(), 0};
        return compare(timed([&] { ours(0); }), timed([&] { theirs(idle, batch); }),
                       seconds_per_row)
            .microseconds_for_each(batch);
    }
};

Comparison launch() {
    Steps steps;
    const auto ours = [&](std::size_t count) { finish(steps.launch_batch(stream(), count)); };
    Comparison result = steps.measure(ours, peer::launch_steps);
    const std::size_t before = host_allocations();
    ours(0);
    const std::size_t allocations = host_allocations() - before;
    result.holds = allocations == 0;
    result.note =
        std::to_string(allocations) + " host allocations in " + std::to_string(batch) + " launches";
    return result;
}

Comparison run() {
    Steps steps;
    const auto ours = [&](std::size_t count) {
        for (int i = 0; i < batch; ++i) {
            accel::run<step>(gpu(), accel::Threads{lanes}, steps.a, steps.b, steps.c, count)
                .value();
        }
    };
    return steps.measure(ours, peer::run_steps);
}

Comparison graph() {
    Steps steps;
    const auto record = [&](std::size_t count) {
        return accel::Graph::record(
                   gpu(), [&](accel::Stream& queue) { return steps.launch_batch(queue, count); })
            .value();
    };
    const accel::Graph counting = record(lanes);
    const accel::Graph idle = record(0);
    return steps.measure(
        [&](std::size_t count) { finish((count == 0 ? idle : counting).launch(stream())); },
        peer::launch_steps);
}

Comparison allocate() {
    constexpr std::size_t bytes = 1 << 20;
    const auto ours = [&queue = stream()] {
        for (int i = 0; i < batch; ++i) {
            queue.allocate<std::byte>(bytes, accel::uninitialized).value();
        }
        queue.wait().value();
    };
    return compare(timed(ours), timed([] { peer::allocate_and_free(bytes, batch); }),
                   seconds_per_row)
        .microseconds_for_each(batch);
}

Comparison hostcall() {
    constexpr int trips = 5000;
    auto result = gpu().allocate<int>(1).value();
    const auto increment = [](int value) { return value + 1; };
    return check_and_compare(
               [&] {
                   accel::run<ping>(gpu(), accel::Threads{1}, increment, trips, result).value();
               },
               [&] { peer::ping(trips, result.data()); }, [&] { accel::fill(result, 0).value(); },
               [&] { return result.download().value()[0] == trips; }, seconds_per_row)
        .microseconds_for_each(trips);
}

} // namespace

Group call_rows() {
    return {{"launch", 1, launch},
            {"run", 0.92, run},
            {"graph", 7, graph},
            {"allocate", 1, allocate},
            {"hostcall", 0.4, hostcall}};
}

} // namespace bench
