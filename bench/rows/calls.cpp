// What one small call costs.
#include "../service_kernels.hpp"
#include "steps.hpp"

namespace bench {
namespace {

Comparison launch() {
    Steps steps;
    return steps.measure_launches(
        [&](std::size_t count) { finish(steps.launch_batch(stream(), count)); });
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
