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
    Bindings& bindings;
};

/// Checks the launch against its kernel and its device first. It makes room by itself.
Result<> submit_launch(Target& target, const LoadedKernel& kernel, const LaunchSize& size,
                       const Arguments& arguments);
Result<> submit_fill(Target& target, const Fill& fill);
/// A copy that is not empty. It waits if an end is another device's, or plain memory that cannot
/// be staged.
Result<> submit_copy(Target& target, const Copy& copy);
Result<> submit_callback(Target& target, const Callable<void()>& callback);

} // namespace accel::detail
