// Why the HIP runtime has found no GPU.
#pragma once

#include <string>

namespace accel::detail::hip {

/// Asks the kernel's driver, and returns the cause with what to do. `root` is put before /dev and
/// /sys.
std::string why_no_gpu(const std::string& root = "");

} // namespace accel::detail::hip
