// Timing accel beside a peer. A failed check or call throws, which fails only its own row.
#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>

namespace bench {

/// Thrown by a row that this machine cannot run.
struct Skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void require(bool condition, const std::string& otherwise);
/// `difference` is a relative_difference() between the results of accel and of its peer.
void require_agreement(double difference, double tolerance);

struct Statistic {
    double median = 0;
    /// The interquartile range, as a fraction of the median.
    double spread = 0;
};

struct Comparison {
    Statistic accel;
    Statistic peer;
    std::string unit = "s";
    /// Above 1, accel is faster.
    double speedup = 0;
    std::string note{};
    /// False if the row broke a condition that the note gives. It fails, but its times are shown.
    bool holds = true;

    /// These turn seconds for a whole sample into the row's unit.
    [[nodiscard]] Comparison microseconds_for_each(double operations) const;
    [[nodiscard]] Comparison milliseconds() const;
    [[nodiscard]] Comparison bandwidth(std::size_t bytes) const;
};

/// Does the work once, waits for it, and returns the seconds that count.
using Sample = std::function<double()>;

template <class Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
Sample timed(Work work) {
    return [work] { return seconds_of(work); };
}

/// Each side's workers spin for a while after a loop. This lets the other side's go to sleep, and
/// wakes this side's, before the timing starts.
template <class Work>
Sample undisturbed(const Work& work) {
    return [work] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        work();
        return seconds_of(work);
    };
}

/// Warms both sides up, then samples them in turn for `seconds`, and at least three times each.
Comparison compare(const Sample& accel, const Sample& peer, double seconds);

/// Takes one sample of each side, with no warm-up.
Comparison compare_once(const Sample& accel, const Sample& peer);

/// How often this thread has called operator new.
std::size_t host_allocations();

} // namespace bench
