// What the files of the stand-in libamdhip64 share.
#pragma once

#include "facade.hpp"

#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>

// Release 6 maps this name to its new symbol, and the stand-in exports both.
#undef hipGetDeviceProperties

namespace accel::standin {

using Status = hipError_t;

/// Overwrites a whole hipDeviceProp_t of `size` bytes, so a struct of the wrong release shows.
void fill_properties(const Hardware& hardware, void* properties, std::size_t size,
                     std::size_t architecture_offset);

} // namespace accel::standin
