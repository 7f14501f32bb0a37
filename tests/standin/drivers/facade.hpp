// Turning a vendor's entry point into one call on the machine.
#pragma once

#include "../machine/machine.hpp"

/// The body of an entry point, in which `machine` is the Machine. `Status` is the vendor's code.
#define STANDIN_CALL(...) STANDIN_ENTER(does_nothing, __VA_ARGS__)
/// The same, for an entry point that ends something or waits.
#define STANDIN_END(...) STANDIN_ENTER(takes_effect, __VA_ARGS__)

#define STANDIN_ENTER(on_failure, ...)                                                             \
    return static_cast<Status>(                                                                    \
        remember(Machine::enter(__func__, OnFailure::on_failure,                                   \
                                [&]([[maybe_unused]] Machine& machine) { __VA_ARGS__; })))

namespace accel::standin {

inline int hip_version() {
    return control().hip_version != 0 ? control().hip_version.load() : personality.version;
}

/// What hipGetLastError returns.
inline thread_local int last_error = ok;

/// Before release 7 that is the last call's result. From then on it is the last failure.
inline int remember(int code) {
    if (hip_version() < 70'000'000 || (code != ok && code != not_ready)) {
        last_error = code;
    }
    return code;
}

template <class Handle>
void give(Handle* out, void* handle) {
    *out = static_cast<Handle>(handle);
}

inline void copy_name(char* out, int capacity, const std::string& name) {
    const auto length = static_cast<std::size_t>(capacity) - 1;
    out[name.copy(out, length)] = 0;
}

} // namespace accel::standin
