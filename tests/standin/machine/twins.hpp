// Finding the host-compiled twin of a GPU kernel.
#pragma once

#include "code/image/image.hpp"

#include <accel/detail/registry.hpp>

namespace accel::standin {

/// Null for a kernel that accel did not build. It reads the symbol tables of the program and its
/// libraries, so the program must not be stripped.
const detail::KernelRecord* find_twin(const detail::Image& image, const std::string& gpu_symbol);

} // namespace accel::standin
