// The process's drivers and open devices, through exit and fork.
#pragma once

#include "device_name.hpp"

#include <accel/detail/handles.hpp>

namespace accel::detail {

/// The same state for as long as anything refers to it.
Result<std::shared_ptr<DeviceState>> open_device(DeviceName name);
/// The first GPU, or else the CPU. A broken driver is an error.
Result<std::shared_ptr<DeviceState>> open_default_device();
Result<std::shared_ptr<DeviceState>> adopt_device(Backend backend, void* native_handle);
BackendInfo describe_backend(Backend backend);

/// Keeps the shared library that holds the address, if one does, loaded until exit.
void pin_library_of(const void* address);

} // namespace accel::detail
