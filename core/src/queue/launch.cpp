// The one path of every launch.
#include "queue/commands.hpp"

#include <fmt/format.h>

#include <cstring>

namespace accel::detail {
namespace {

/// Launches with no more parameters than this allocate nothing.
using ParameterList = fmt::basic_memory_buffer<void*, 32>;

[[gnu::cold]] Error misfit_error(const Misfit& misfit) {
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

/// Returns whether the host can write to memory that one of the arguments, or of a lambda's
/// captures, points to.
[[gnu::noinline]] Result<bool> check_addresses(MemoryDriver& driver, const LoadedKernel& kernel,
                                               const Bindings& bindings, const void* pack) {
    // A pointer may be meant for a host function, or come from a foreign kernel's own allocator.
    const bool doubts_pointers = bindings.callable_count == 0 && !kernel.is_foreign();
    bool reaches_host = false;
    const auto refuses = [&](const RawAddress& raw) -> Result<bool> {
        ACCEL_TRY(const Reach reach, driver.reach_of(raw.address));
        reaches_host |= reach == Reach::both;
        return reach == Reach::host_only ? is_mistake(driver, raw, doubts_pointers) : false;
    };
    for (const RawAddress& raw : std::span(bindings.addresses, bindings.address_count)) {
        ACCEL_TRY(const bool is_refused, refuses(raw));
        if (is_refused) {
            return fail(ErrorKind::invalid_argument,
                        "argument {} points to host memory that this device cannot reach: pass a "
                        "buffer from Device::upload or Device::register_host",
                        raw.argument);
        }
    }
    for (const CapturedAddress& capture : kernel.captured_addresses) {
        RawAddress raw{nullptr, 0, RawAddress::Kind::numbers};
        std::memcpy(static_cast<void*>(&raw.address),
                    static_cast<const std::byte*>(pack) + capture.offset, sizeof raw.address);
        ACCEL_TRY(const bool is_refused, raw.address != nullptr ? refuses(raw) : false);
        if (is_refused) {
            return fail(ErrorKind::invalid_argument,
                        "the capture `{}` points to host memory that this device cannot reach: "
                        "capture a View of a buffer",
                        capture.name);
        }
    }
    return reaches_host;
}

/// Returns whether the host can write to memory that the kernel is given.
Result<bool> check_arguments(const DeviceMemory& device, const LoadedKernel& kernel,
                             const Bindings& bindings, const void* pack) {
    if (bindings.has_misfit) [[unlikely]] {
        return misfit_error(*bindings.misfit);
    }
    bool reaches_host = false;
    for (const BufferUse& use : std::span(bindings.buffers, bindings.buffer_count)) {
        ACCEL_TRY(check_device(use.bytes, device));
        reaches_host |= use.bytes.owner != nullptr && use.bytes.owner->kind() != MemoryKind::device;
    }
    if (bindings.address_count != 0 || !kernel.captured_addresses.empty()) {
        ACCEL_TRY(const bool reaches_more, check_addresses(device.driver, kernel, bindings, pack));
        reaches_host |= reaches_more;
    }
    return reaches_host;
}

/// All of the driver call but its parameters, without a reference to the kernel.
struct LaunchCall {
    LaunchRequest request;
    u64 threads;
    u32 blocks_asked;
    u32 uses;
    u32 kernel_number;

    /// `address_of(i)` gives the place of each of the `count` parameters.
    template <class AddressOf>
    [[nodiscard]] Result<> issue(const Placement& placement, std::size_t count,
                                 const AddressOf& address_of) const {
        if ((uses & uses_heap) != 0 && !placement.heap.is_kept) {
            ACCEL_TRY(placement.heap.empty(placement.driver, placement.stream));
        }
        if (request.is_cooperative && uses != 0) [[unlikely]] {
            // A launch that failed may have left blocks counted.
            auto* const context = reinterpret_cast<std::byte*>(placement.services->context());
            ACCEL_TRY(placement.driver.fill(placement.stream, context + offsetof(Context, grid), 0,
                                            4, sizeof(GridBarrier) / 4));
        }
        ParameterList parameters;
        parameters.resize(count + 1);
        for (std::size_t i = 0; i < count; ++i) {
            parameters[i] = const_cast<std::byte*>(address_of(i));
        }
        // A driver reads only as many parameters as the kernel has, so a foreign one ignores this.
        LaunchHeader header{
            placement.services->context(), threads,     placement.launch, kernel_number,
            request.shared_bytes,          blocks_asked};
        parameters[count] = &header;
        LaunchRequest whole = request;
        whole.parameters = parameters.data();
        return placement.driver.launch(placement.stream, whole);
    }
};

/// It refers to the caller's arguments, which only keep() copies.
class Launch final : public Command {
public:
    Launch(const LaunchCall& call, std::span<const ParameterSource> sources,
           const void* const* values)
        : call_(call), sources_(sources), values_(values) {}

    [[gnu::flatten, nodiscard]] Result<> issue(const Placement& placement) const override {
        return call_.issue(placement, sources_.size(),
                           [this](std::size_t i) { return bytes_of(sources_[i]); });
    }

    [[nodiscard]] std::unique_ptr<const Command> keep() const override {
        std::vector<std::vector<std::byte>> copies;
        copies.reserve(sources_.size());
        for (const ParameterSource& source : sources_) {
            copies.emplace_back(bytes_of(source), bytes_of(source) + source.size);
        }
        auto issue_kept = [call = call_, kept = std::move(copies)](const Placement& placement) {
            return call.issue(placement, kept.size(),
                              [&kept](std::size_t i) { return kept[i].data(); });
        };
        return std::make_unique<CommandOf<decltype(issue_kept)>>(std::move(issue_kept));
    }

private:
    [[nodiscard]] const std::byte* bytes_of(const ParameterSource& source) const {
        return static_cast<const std::byte*>(values_[source.argument]) + source.offset;
    }

    LaunchCall call_;
    std::span<const ParameterSource> sources_;
    const void* const* values_;
};

} // namespace

[[gnu::flatten]] Result<> submit_launch(Target& target, const LoadedKernel& kernel,
                                        const LaunchSize& size, const Arguments& arguments) {
    const DeviceMemory& device = target.device().memory;
    const Bindings& bindings = arguments.bindings;
    ACCEL_TRY(const Geometry geometry, kernel.plan(size));
    const void* const pack = kernel.is_foreign() ? nullptr : arguments.values[0];
    const Result<bool> reaches_host = check_arguments(device, kernel, bindings, pack);
    if (!reaches_host) [[unlikely]] {
        return prefixed("cannot launch " + kernel.name, reaches_host.error());
    }
    if (geometry.threads == 0) {
        return success();
    }

    const Form form = kernel.form_for(geometry, pack, reaches_host.assume_value());
    const LaunchRequest request{form.handle,           form.grid, geometry.block,
                                geometry.shared_bytes, nullptr,   form.may_start_early,
                                size.is_cooperative};
    const u32 number = kernel.number | (size.is_cooperative ? cooperative_flag : 0);
    const Launch launch({request, geometry.threads, form.blocks_asked, kernel.uses, number},
                        kernel.parameters, arguments.values);

    std::size_t buffer_count = bindings.buffer_count;
    if (kernel.module) {
        bindings.buffers[buffer_count++] = module_use(*kernel.module);
    }
    const bool calls_host = bindings.callable_count != 0;
    const Needs needs{.buffers = {bindings.buffers, buffer_count},
                      .uses = kernel.uses | (calls_host ? uses_calls : 0),
                      .callables = {bindings.callables, bindings.callable_count},
                      .may_stall = calls_host || reaches_host.assume_value(),
                      .is_cooperative = size.is_cooperative};
    return device.pool.retrying([&] { return target.submit(needs, launch); });
}

} // namespace accel::detail
