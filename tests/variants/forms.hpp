// Finding out which form a launch takes, as a user would.
#pragma once

#include <accel/accel.hpp>

namespace variants {

/// Opens the device that ACCEL_DEVICE names, with ACCEL_VARIANTS set to report and to take variants
/// for small launches too. Without that device the process exits, as a test that is skipped.
const accel::Device& device();

/// The report's last line on a kernel, from "general", "lean" or "wide" on.
std::string last_form(std::string_view kernel);

inline bool is_gpu() { return device().info().backend != accel::Backend::cpu; }

} // namespace variants
