#pragma once

#include "hal/platform.hpp"

namespace accel::detail {

std::unique_ptr<Driver> make_cpu_driver(const DeviceInfo& info);

} // namespace accel::detail
