// The subcommands. Each returns what goes to the standard output.
#pragma once

#include <accel/result.hpp>

#include <string>

namespace accel::tool {

enum class Style { text, json };

std::string devices(Style style);
Result<std::string> inspect(const std::string& path, Style style);

struct Verdict {
    std::string report;
    bool has_passed = false;
};
/// An empty name means the default device. The whole test may take `seconds`.
Result<Verdict> selftest(const std::string& device, double seconds, Style style);

} // namespace accel::tool
