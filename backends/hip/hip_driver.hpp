#pragma once

#include "hip_api.hpp"

namespace accel::detail::hip {

Result<std::unique_ptr<Driver>> open_driver(const Api& api, int device);

} // namespace accel::detail::hip
