// The kernels that accel_add_kernels embedded, loaded once for a device, on first use.
#pragma once

#include "function.hpp"
#include "loader.hpp"

#include <unordered_map>

namespace accel::detail {

class EmbeddedKernels {
public:
    explicit EmbeddedKernels(DeviceState& device) : device_(device) {}

    /// Valid as long as the device is.
    Result<const FunctionState*> find(const KernelRecord& record);
    /// For a number that a kernel wrote, and may have got wrong.
    std::string name_of(u32 number);

private:
    const FunctionState* known(const KernelRecord& record);
    Result<const LoadedImage*> load(const KernelFile& file);
    Result<> bind(const KernelRecord& record, FunctionState& function);

    DeviceState& device_;
    /// Held across driver calls.
    std::mutex loading_;
    std::unordered_map<const KernelFile*, std::unique_ptr<LoadedImage>> images_;
    /// Never held across one.
    SpinLock mutex_;
    std::unordered_map<const KernelRecord*, const FunctionState*> by_record_;
    std::vector<std::unique_ptr<FunctionState>> functions_;
};

} // namespace accel::detail
