#pragma once

#include <accel/device_info.hpp>

#include <string_view>

namespace accel::detail {

struct DeviceName {
    Backend backend{};
    int ordinal = 0;
};

/// "cuda" or "cuda:1", in any case, with any space around it.
Result<DeviceName> parse_device_name(std::string_view text);

} // namespace accel::detail
