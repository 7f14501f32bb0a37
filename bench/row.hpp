// The benchmark's rows. Each file in rows/ adds those that share a process.
#pragma once

#include "measure.hpp"

#include <vector>

namespace bench {

struct Row {
    std::string name;
    /// The speedup that accel aims for.
    double goal;
    std::function<Comparison()> measure;
};

/// Rows that run in one process, which is fresh when the first starts.
using Group = std::vector<Row>;

struct Settings {
    bool sweep = false;
    /// Of each array; in a sweep, of the largest.
    std::size_t bytes = 0;
};

Group call_rows();
Group bandwidth_rows(const Settings& settings);
Group print_rows(const Settings& settings);
Group heap_rows();
Group process_rows();
Group cpu_rows(const Settings& settings);

/// The body of the process that the startup row times. `side` is "accel" or "cuda".
double seconds_to_first_kernel(const std::string& side);

} // namespace bench
