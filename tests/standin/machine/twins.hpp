// Finding the host-compiled twin of a GPU kernel.
#pragma once

#include "code/image/image.hpp"

#include <accel/detail/registry.hpp>

namespace accel::standin {

struct Twin {
    const detail::KernelRecord* record = nullptr;
    /// The axis along which a variant's grid is smaller than its twin's, if it is.
    std::uint32_t axis = 0;
};

/// It has no record for a kernel that accel did not build. It reads the symbol tables of the
/// program and its libraries, so the program must not be stripped.
Twin find_twin(const detail::Image& image, const std::string& gpu_symbol);

} // namespace accel::standin
