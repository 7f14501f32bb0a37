// Textures as CUDA arrays, with their texture and surface objects. The caller makes the device
// current.
#pragma once

#include "cuda_api.hpp"

namespace accel::detail::cuda {

Result<ArrayHandle> create_array(const Api& api, Texels& texels);
Result<> destroy_array(const Api& api, ArrayHandle array, const Texels& texels);
CUDA_MEMCPY3D describe_copy(ArrayHandle array, const Texels& texels, CUdeviceptr packed,
                            bool fills_array);

} // namespace accel::detail::cuda
