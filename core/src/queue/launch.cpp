// The one path of every launch.
#include "queue/commands.hpp"

#include <fmt/format.h>

namespace accel::detail {
namespace {

/// Launches with no more parameters than this allocate nothing.
using ParameterList = fmt::basic_memory_buffer<void*, 32>;

Error misfit_error(const Misfit& misfit) {
    return fail(ErrorKind::invalid_argument,
                "argument {} is {:.20g}, which its parameter cannot hold: that takes {:.20g} to "
                "{:.20g}",
                misfit.argument, misfit.value, misfit.lowest, misfit.highest);
}

/// For an address that the device cannot reach. A pointer need not be followed, so it is a mistake
/// only if it points at the host's numbers, and is not the end of a range that the device reaches.
Result<bool> is_mistake(MemoryDriver& driver, const RawAddress& raw, bool doubts_pointers) {
    if (raw.kind != RawAddress::Kind::numbers) {
        return raw.kind == RawAddress::Kind::elements;
    }
    if (!doubts_pointers || !is_readable(raw.address)) {
        return false;
    }
    ACCEL_TRY(const Reach before, driver.reach_of(static_cast<const char*>(raw.address) - 1));
    return before == Reach::host_only;
}

/// Returns whether the host can write to memory that the kernel is given.
Result<bool> check_arguments(const DeviceMemory& device, const LoadedKernel& kernel,
                             const Bindings& bindings) {
    if (bindings.has_misfit) [[unlikely]] {
        return misfit_error(*bindings.misfit);
    }
    bool reaches_host = false;
    for (const BufferUse& use : std::span(bindings.buffers, bindings.buffer_count)) {
        ACCEL_TRY(check_device(use.bytes, device));
        reaches_host |= use.bytes.owner != nullptr && use.bytes.owner->kind() != MemoryKind::device;
    }
    // A pointer may be meant for a host function, or come from a foreign kernel's own allocator.
    const bool doubts_pointers = bindings.callable_count == 0 && !kernel.is_foreign();
    for (const RawAddress& raw : std::span(bindings.addresses, bindings.address_count)) {
        ACCEL_TRY(const Reach reach, device.driver.reach_of(raw.address));
        reaches_host |= reach == Reach::both;
        if (reach != Reach::host_only) {
            continue;
        }
        ACCEL_TRY(const bool is_refused, is_mistake(device.driver, raw, doubts_pointers));
        if (is_refused) {
            return fail(ErrorKind::invalid_argument,
                        "argument {} points to host memory that this device cannot reach: pass a "
                        "buffer from Device::upload or Device::register_host",
                        raw.argument);
        }
    }
    return reaches_host;
}

} // namespace

Result<Launch> Launch::plan(const DeviceMemory& device, const LoadedKernel& kernel,
                            const LaunchSize& size, const Arguments& arguments) {
    Launch launch(kernel, arguments);
    ACCEL_TRY(launch.geometry_, kernel.plan(size));
    const Result<bool> reaches_host = check_arguments(device, kernel, arguments.bindings);
    if (!reaches_host) [[unlikely]] {
        return prefixed("cannot launch " + kernel.name, reaches_host.error());
    }
    launch.reaches_host_memory_ = reaches_host.assume_value();
    const bool is_in_bounds = kernel.in_bounds != nullptr && !size.is_explicit &&
                              launch.geometry_.grid.y == 1 &&
                              launch.geometry_.threads <= arguments.shortest_span;
    launch.function_ = is_in_bounds ? kernel.in_bounds : kernel.handle;
    return launch;
}

Result<> Launch::submit_to(Target& target) const {
    const Bindings& bindings = arguments_->bindings;
    std::size_t buffer_count = bindings.buffer_count;
    if (kernel_->module) {
        bindings.buffers[buffer_count++] = module_use(*kernel_->module);
    }
    const bool calls_host = bindings.callable_count != 0;
    return target.submit({.buffers = {bindings.buffers, buffer_count},
                          .uses = kernel_->uses | (calls_host ? uses_calls : 0),
                          .callables = {bindings.callables, bindings.callable_count},
                          .may_stall = calls_host || reaches_host_memory_},
                         *this);
}

Launch::Call Launch::call() const {
    return {{function_, geometry_.grid, geometry_.block, geometry_.shared_bytes, nullptr,
             kernel_->may_start_early},
            geometry_.threads,
            kernel_->uses,
            kernel_->number};
}

const std::byte* Launch::bytes_of(const ParameterSource& source) const {
    return static_cast<const std::byte*>(arguments_->values[source.argument]) + source.offset;
}

Result<> Launch::Call::issue(const Placement& placement, void** parameters,
                             std::size_t count) const {
    if ((uses & uses_heap) != 0 && !placement.heap.is_kept) {
        ACCEL_TRY(placement.heap.empty(placement.driver, placement.stream));
    }
    // A driver reads only as many parameters as the kernel has, so a foreign one ignores this.
    LaunchHeader header{placement.services->context(), threads, placement.launch, kernel_number,
                        request.shared_bytes};
    parameters[count] = &header;
    LaunchRequest whole = request;
    whole.parameters = parameters;
    return placement.driver.launch(placement.stream, whole);
}

Result<> Launch::issue(const Placement& placement) const {
    ParameterList parameters;
    parameters.reserve(kernel_->parameters.size() + 1);
    for (const ParameterSource& source : kernel_->parameters) {
        parameters.push_back(const_cast<std::byte*>(bytes_of(source)));
    }
    return call().issue(placement, parameters.data(), parameters.size());
}

std::unique_ptr<const Command> Launch::keep() const {
    std::vector<std::vector<std::byte>> values;
    values.reserve(kernel_->parameters.size());
    for (const ParameterSource& source : kernel_->parameters) {
        values.emplace_back(bytes_of(source), bytes_of(source) + source.size);
    }
    auto issue_kept = [call = call(), kept = std::move(values)](const Placement& placement) {
        ParameterList parameters;
        parameters.reserve(kept.size() + 1);
        for (const auto& value : kept) {
            parameters.push_back(const_cast<std::byte*>(value.data()));
        }
        return call.issue(placement, parameters.data(), parameters.size());
    };
    return std::make_unique<CommandOf<decltype(issue_kept)>>(std::move(issue_kept));
}

} // namespace accel::detail
