// The benchmark's rows. Each file in rows/ adds those that share a process.
#pragma once

#include "measure.hpp"

#include <vector>

namespace bench {

/// Rows of one group that are also judged together, by their geometric mean and by the slowest.
/// A group has at most one family.
struct Family {
    const char* name;
    /// A run that measured fewer rows has no summary.
    std::size_t size;
    double mean_goal;
    double slowest_goal;
};

struct Row {
    std::string name;
    /// The speedup that accel aims for.
    double goal;
    std::function<Comparison()> measure;
    const Family* family = nullptr;
};

/// Rows that run in one process, which is fresh when the first starts.
using Group = std::vector<Row>;

struct Settings {
    bool sweep = false;
    /// The workloads are checked as usual, but timed only once.
    bool once = false;
    /// Of each array; in a sweep, of the largest.
    std::size_t bytes = 0;
};

Group call_rows();
Group bandwidth_rows(const Settings& settings);
Group print_rows(const Settings& settings);
Group heap_rows();
Group process_rows();
Group gpu_workload_rows(const Settings& settings);
Group by_value_rows(const Settings& settings);
Group ported_rows(const Settings& settings);
Group fast_math_rows(const Settings& settings);
Group hardware_rows(const Settings& settings);
Group lambda_rows();
Group sorting_rows(const Settings& settings);
Group cpu_rows(const Settings& settings);
Group cpu_workload_rows(const Settings& settings);
Group pocl_rows();

/// The body of the process that the startup row times. `side` is "accel" or "cuda".
double seconds_to_first_kernel(const std::string& side);

} // namespace bench
