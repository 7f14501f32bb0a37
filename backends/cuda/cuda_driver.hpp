#pragma once

#include "cuda_api.hpp"

namespace accel::detail::cuda {

/// Retains the device's primary context for as long as the result lives.
Result<std::unique_ptr<Driver>> open_driver(const Api& api, CUdevice device);

} // namespace accel::detail::cuda
