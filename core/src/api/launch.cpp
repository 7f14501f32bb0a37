// Launching, and asking about, accel's own kernels.
#include "api/handles.hpp"

#include <accel/global.hpp>

namespace accel::detail {

__thread CapturedViews* captured_views = nullptr;

[[gnu::flatten]] Result<> launch(Destination destination, const KernelRecord& kernel,
                                 const LaunchSize& size, const void* values, Bindings& bindings) {
    const Arguments arguments{&values, bindings};
    const auto launch_embedded = [&](DeviceState& device, StreamState* stream) {
        const auto find = [&] { return device.kernels.find(kernel); };
        return launch_on(device, stream, find, size, arguments);
    };
    if (destination.stream == nullptr) {
        return call(*destination.device,
                    [&](DeviceState& device) { return launch_embedded(device, nullptr); });
    }
    return call(Access::state(*destination.stream).get(), "Stream",
                [&](StreamState& stream) { return launch_embedded(stream.device, &stream); });
}

Result<> run_in_order(const Device& device, Result<> (*run)(const void* body, const Stream&),
                      const void* body) {
    return call(device, [&](DeviceState& state) {
        return state.queues.run([&](Queue& queue) {
            // These pointers own nothing.
            StreamState stream{state, {std::shared_ptr<void>(), &queue}, &queue};
            return run(body, Access::make<Stream>(
                                 std::shared_ptr<StreamState>(std::shared_ptr<void>(), &stream)));
        });
    });
}

Result<> preload(const Device& device, std::initializer_list<const KernelRecord*> kernels) {
    return call(device, [&](DeviceState& state) -> Result<> {
        for (const KernelRecord* kernel : kernels) {
            ACCEL_TRY(state.kernels.find(*kernel));
        }
        return success();
    });
}

Result<OwnedBytes> find_global(const Device& device, const KernelRecord& record,
                               std::size_t bytes) {
    return call(device, [&](DeviceState& state) {
        return state.kernels.find_global(record, bytes, Access::state(device));
    });
}

Result<KernelAttributes> attributes(const Device& device, const KernelRecord& kernel) {
    return call(device, [&](DeviceState& state) -> Result<KernelAttributes> {
        ACCEL_TRY(const auto* loaded, state.kernels.find(kernel));
        return loaded->attributes;
    });
}

Result<u32> occupancy(const Device& device, const KernelRecord& kernel, Block block,
                      std::size_t shared_bytes) {
    return call(device, [&](DeviceState& state) -> Result<u32> {
        ACCEL_TRY(const auto* loaded, state.kernels.find(kernel));
        return loaded->occupancy(block, shared_bytes);
    });
}

} // namespace accel::detail
