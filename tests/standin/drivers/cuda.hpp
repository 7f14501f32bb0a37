// What the files of the stand-in libcuda share.
#pragma once

#include "facade.hpp"

#include <cuda.h>

namespace accel::standin {

using Status = CUresult;

} // namespace accel::standin
