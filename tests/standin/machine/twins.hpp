// Finding the host-compiled twin of a GPU kernel. accel/detail/registry.hpp describes the symbols.
#pragma once

#include <accel/detail/registry.hpp>
#include <accel/result.hpp>

#include <string>

namespace accel::standin {

/// Null for a kernel that accel did not build. It reads the symbol tables of the program and its
/// libraries, so an accel kernel in a stripped program is an error.
Result<const detail::KernelRecord*> find_twin(const std::string& gpu_symbol);

} // namespace accel::standin
