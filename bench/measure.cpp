#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace bench {
namespace {

Statistic summarise(std::vector<double> samples) {
    std::ranges::sort(samples);
    const std::size_t last = samples.size() - 1;
    const double median = (samples[last / 2] + samples[last - last / 2]) / 2;
    return {median, (samples[last - last / 4] - samples[last / 4]) / median};
}

template <class Convert>
Comparison converted(Comparison comparison, const char* unit, Convert convert) {
    comparison.accel.median = convert(comparison.accel.median);
    comparison.peer.median = convert(comparison.peer.median);
    comparison.unit = unit;
    return comparison;
}

} // namespace

void require(bool condition, const std::string& otherwise) {
    if (!condition) {
        throw std::runtime_error(otherwise);
    }
}

void require_agreement(double difference, double tolerance) {
    require(difference <= tolerance,
            fmt::format("accel's result and the peer's differ by {:.2g}, and at most {} is allowed",
                        difference, tolerance));
}

Comparison Comparison::microseconds_for_each(double operations) const {
    return converted(*this, "us", [&](double seconds) { return seconds * 1e6 / operations; });
}

Comparison Comparison::milliseconds() const {
    return converted(*this, "ms", [](double seconds) { return seconds * 1e3; });
}

Comparison Comparison::bandwidth(std::size_t bytes) const {
    return converted(*this, "GB/s",
                     [&](double seconds) { return static_cast<double>(bytes) / 1e9 / seconds; });
}

Comparison compare(const Sample& accel, const Sample& peer, double seconds) {
    accel();
    peer();
    std::vector<double> ours;
    std::vector<double> theirs;
    // Strict turns give each side the same predecessor, and so the same caches and clocks.
    for (double spent = 0; ours.size() < 3 || spent < seconds;) {
        spent += seconds_of([&] {
            ours.push_back(accel());
            theirs.push_back(peer());
        });
    }
    Comparison result{summarise(ours), summarise(theirs)};
    result.speedup = result.peer.median / result.accel.median;
    return result;
}

Comparison compare_once(const Sample& accel, const Sample& peer) {
    Comparison result{{accel()}, {peer()}};
    result.speedup = result.peer.median / result.accel.median;
    return result;
}

} // namespace bench
