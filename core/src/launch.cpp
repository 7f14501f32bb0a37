// Launching accel's own kernels.
#include "embedded.hpp"
#include "stream_state.hpp"

namespace accel::detail {
namespace {

Result<> issue(const Site& site, const FunctionState& function, FunctionHandle handle,
               const Geometry& geometry, const void* arguments) {
    if ((function.uses & uses_heap) != 0 && !site.heap->is_kept) {
        ACCEL_TRY(site.heap->empty(site.driver, site.handle));
    }
    LaunchHeader header{site.context, geometry.threads, site.launch, function.number,
                        geometry.shared_bytes};
    void* parameters[] = {const_cast<void*>(arguments), &header};
    return site.driver.launch(site.handle,
                              {handle, geometry.grid, geometry.block, geometry.shared_bytes,
                               parameters, function.may_start_early});
}

} // namespace

Result<> launch(Destination destination, const KernelRecord& kernel, const LaunchSize& size,
                const void* arguments, u64 shortest_span, Bindings& bindings) {
    DeviceState& device = destination.stream != nullptr ? state_of(*destination.stream).device()
                                                        : state_of(*destination.device);
    return device.call([&]() -> Result<> {
        ACCEL_TRY(const auto* function, device.kernels().find(kernel));
        ACCEL_TRY(const auto geometry, function->plan(size));
        ACCEL_TRY(function->check_buffers(bindings));
        if (geometry.threads == 0) {
            return success();
        }
        const bool is_in_bounds = function->in_bounds != nullptr && !size.is_explicit &&
                                  geometry.grid.y == 1 && geometry.threads <= shortest_span;
        auto* const handle = is_in_bounds ? function->in_bounds : function->handle;
        const Needs needs{{bindings.buffers, bindings.buffer_count},
                          function->uses | (bindings.callables.empty() ? 0 : uses_calls),
                          bindings.callables};
        const auto submit = [&](StreamState& stream) {
            if (Recording* recording = stream.recording()) [[unlikely]] {
                const auto* bytes = static_cast<const std::byte*>(arguments);
                std::vector<std::byte> copy(bytes, bytes + kernel.cpu.argument_bytes);
                return recording->add(
                    needs, [function, handle, geometry, kept = std::move(copy)](const Site& site) {
                        return issue(site, *function, handle, geometry, kept.data());
                    });
            }
            return stream.enqueue(needs, [&](const Site& site) {
                return issue(site, *function, handle, geometry, arguments);
            });
        };
        return destination.stream != nullptr ? submit(state_of(*destination.stream))
                                             : device.run(submit);
    });
}

Result<KernelAttributes> attributes(const Device& device, const KernelRecord& kernel) {
    return state_of(device).call([&]() -> Result<KernelAttributes> {
        ACCEL_TRY(const auto* function, state_of(device).kernels().find(kernel));
        return function->attributes;
    });
}

Result<u32> occupancy(const Device& device, const KernelRecord& kernel, Block block,
                      std::size_t shared_bytes) {
    return state_of(device).call([&]() -> Result<u32> {
        ACCEL_TRY(const auto* function, state_of(device).kernels().find(kernel));
        return function->occupancy(block, shared_bytes);
    });
}

} // namespace accel::detail
