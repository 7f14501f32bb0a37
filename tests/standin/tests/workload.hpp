#pragma once

#include <accel/device.hpp>

namespace accel::standin {

/// Uses every part of the API that reaches a driver, and drops all that it made. It returns the
/// first error, and a wrong result fails a REQUIRE.
Result<> run_workload(const Device& device);

} // namespace accel::standin
