// Each backend's entry point: see BackendEntry::load.
#pragma once

#include "hal/platform.hpp"

namespace accel::detail {

Result<Platform*> load_cuda();
Result<Platform*> load_hip();
Result<Platform*> load_cpu();

} // namespace accel::detail
