// The subcommands. Each returns what goes to the standard output.
#pragma once

#include <accel/result.hpp>

#include <string>

namespace accel::tool {

enum class Style { text, json };

std::string devices(Style style);
Result<std::string> inspect(const std::string& path, Style style);

} // namespace accel::tool
