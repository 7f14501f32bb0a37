// Submitting each kind of work. None of these has an effect if it fails for lack of memory.
#pragma once

#include "memory/copy.hpp"
#include "memory/fill.hpp"
#include "queue/work.hpp"

namespace accel::detail {

/// A launch's arguments, with their types erased.
struct Arguments {
    /// What each ParameterSource of the kernel counts in.
    const void* const* values;
    /// The most threads for which index() is within every Span.
    u64 shortest_span;
    Bindings& bindings;
};

/// A launch that has been checked against its kernel and its device.
class Launch final : public Command {
public:
    /// The kernel and the arguments must outlive the result.
    static Result<Launch> plan(const DeviceMemory& device, const LoadedKernel& kernel,
                               const LaunchSize& size, const Arguments& arguments);

    [[nodiscard]] bool is_empty() const { return geometry_.threads == 0; }
    Result<> submit_to(Target& target) const;

    Result<> issue(const Placement& placement) const override;
    [[nodiscard]] std::unique_ptr<const Command> keep() const override;

private:
    /// All of the driver call but its parameters, without a reference to the kernel.
    struct Call {
        LaunchRequest request;
        u64 threads;
        u32 uses;
        u32 kernel_number;

        /// `parameters` has room for one more after `count`.
        Result<> issue(const Placement& placement, void** parameters, std::size_t count) const;
    };

    Launch(const LoadedKernel& kernel, const Arguments& arguments)
        : kernel_(&kernel), arguments_(&arguments) {}
    [[nodiscard]] Call call() const;
    [[nodiscard]] const std::byte* bytes_of(const ParameterSource& source) const;

    const LoadedKernel* kernel_;
    const Arguments* arguments_;
    Geometry geometry_;
    FunctionHandle function_ = nullptr;
    bool reaches_host_memory_ = false;
};

Result<> submit_fill(Target& target, const Fill& fill);
/// A copy that is not empty. It waits if an end is another device's, or plain memory that cannot
/// be staged.
Result<> submit_copy(Target& target, const Copy& copy);
Result<> submit_callback(Target& target, const Callable<void()>& callback);

} // namespace accel::detail
