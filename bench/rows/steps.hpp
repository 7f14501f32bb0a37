// The small kernel whose launches the rows of calls time.
#pragma once

#include "../plain_kernels.hpp"
#include "gpu.hpp"

namespace bench {

inline constexpr int batch = 1000;
inline constexpr std::size_t lanes = 32;
inline constexpr double seconds_per_row = 0.4;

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

    /// The same beside `<<<>>>`, for launches that must not allocate.
    template <class Ours>
    Comparison measure_launches(Ours ours) {
        Comparison result = measure(ours, peer::launch_steps);
        const std::size_t before = host_allocations();
        ours(0);
        const std::size_t allocations = host_allocations() - before;
        result.holds = allocations == 0;
        result.note = std::to_string(allocations) + " host allocations in " +
                      std::to_string(batch) + " launches";
        return result;
    }
};

} // namespace bench
