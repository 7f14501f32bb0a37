// What the self-test does on a device.
#pragma once

#include <accel/device.hpp>

#include <span>
#include <string>

namespace accel::tool {

struct Step {
    const char* name;
    /// Checks its own results against the host's, and returns what it has shown.
    Result<std::string> (*run)(const Device& device);
};

/// From the simplest on.
std::span<const Step> device_steps();

} // namespace accel::tool
