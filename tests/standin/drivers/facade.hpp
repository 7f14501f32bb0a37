// Turning a vendor's entry point into one call on the machine.
#pragma once

#include "../machine/machine.hpp"

/// The body of an entry point, in which `machine` is the Machine. `Status` is the vendor's code.
#define STANDIN_CALL(...) STANDIN_ENTER(does_nothing, __VA_ARGS__)
/// The same, for an entry point that ends something or waits.
#define STANDIN_END(...) STANDIN_ENTER(takes_effect, __VA_ARGS__)

#define STANDIN_ENTER(on_failure, ...)                                                             \
    return static_cast<Status>(Machine::enter(                                                     \
        __func__, OnFailure::on_failure, [&]([[maybe_unused]] Machine& machine) { __VA_ARGS__; }))

namespace accel::standin {

template <class Handle>
void give(Handle* out, void* handle) {
    *out = static_cast<Handle>(handle);
}

inline void copy_name(char* out, int capacity, const std::string& name) {
    const auto length = static_cast<std::size_t>(capacity) - 1;
    out[name.copy(out, length)] = 0;
}

} // namespace accel::standin
