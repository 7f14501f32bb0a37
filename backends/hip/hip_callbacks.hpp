// Stream callbacks on HIP.
//
// HIP calls them on ROCr's only helper thread, which ROCr waits for when the process ends. A
// callback that never returned, or that called exit(), would hang the exit. So each runs on a
// thread of its own, and the helper stops waiting for it once the process is ending.
#pragma once

#include "hip_api.hpp"

namespace accel::detail::hip {

/// See Platform::abandon_callbacks.
bool abandon_running_callbacks();

/// For hipStreamAddCallback. `callback` is a StreamCallback.
void run_callback(hipStream_t stream, hipError_t status, void* callback) noexcept;

} // namespace accel::detail::hip
