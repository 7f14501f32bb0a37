#pragma once

#include "row.hpp"

#include <cstdio>

namespace bench {

struct Outcome {
    /// An object for each row that was measured, and two for each family that was measured whole.
    std::vector<std::string> json;
    std::size_t failures = 0;
};

/// Runs each group in a child process and prints its rows to `table`. A row that fails, crashes or
/// hangs is reported, and the rest go on in another child. The caller must not have opened a
/// device.
Outcome run_groups(const std::vector<Group>& groups, std::FILE* table);

} // namespace bench
