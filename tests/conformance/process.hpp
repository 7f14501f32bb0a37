// Running part of a test in a new process, which is this executable again.
#pragma once

#include "support.hpp"

namespace conformance {

/// After this long, a new process is killed.
inline constexpr unsigned time_limit_seconds = 120;

/// Names a function that spawn() can run as a whole process. Define these at namespace scope. The
/// function runs without the test runner, so it fails by throwing.
struct Scenario {
    Scenario(std::string_view name, void (*body)());
    /// The body gets the device that ACCEL_DEVICE names.
    Scenario(std::string_view name, void (*body)(const Device&));
};

/// A scenario's assertion.
void require(bool condition, const char* what);

struct Outcome {
    /// As waitpid gives it.
    int status = -1;
    std::string output;
};

/// Runs a scenario. `settings` are NAME=value, and override this process's environment.
/// With a `tool`, that program runs it; the status is -1 if the tool is not installed.
Outcome spawn(const char* scenario, std::vector<const char*> settings = {},
              const char* tool = nullptr);

/// For a test that needs a device on which nothing has run. Runs the current test alone in a new
/// process, checks that it passed and returns true. In that process it returns false.
bool ran_in_new_process(std::vector<const char*> settings = {});

/// Runs a scenario as this process, and returns its exit status.
int run_scenario(std::string_view name);

/// In bytes.
struct ProcessSize {
    std::size_t mapped = 0;
    std::size_t resident = 0;
};
ProcessSize process_size();

} // namespace conformance
