// The process's drivers and open devices, through exit and fork.
#pragma once

#include "device/device_name.hpp"
#include "device/device_state.hpp"

namespace accel::detail {

/// The same state for as long as anything refers to it.
Result<std::shared_ptr<DeviceState>> open_device(DeviceName name);
/// The first device of the best class. A broken driver is an error, unless a GPU came before it.
Result<std::shared_ptr<DeviceState>> open_default_device();
Result<std::shared_ptr<DeviceState>> adopt_device(Backend backend, void* native_handle);
/// Keeps a device open until exit, for work that no handle stands for.
void keep_open(DeviceState& device);

struct BackendDescription {
    std::string version;
    std::string problem;
    std::vector<DeviceInfo> devices;
    /// One for each device.
    std::vector<DeviceClass> classes;
};

BackendDescription describe_backend(Backend backend);

} // namespace accel::detail
