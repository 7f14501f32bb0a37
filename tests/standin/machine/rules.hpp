// The two ways in which a stand-in says no.
#pragma once

#include "base/errors.hpp"

#include <string>

namespace accel::standin {

/// CUDA and HIP give these the same numbers.
enum Code : int {
    ok = 0,
    invalid_value = 1,
    out_of_memory = 2,
    deinitialized = 4,
    no_device = 100,
    invalid_device = 101,
    invalid_image = 200,
    no_binary_for_gpu = 209,
    invalid_ptx = 218,
    unsupported_ptx_version = 222,
    invalid_handle = 400,
    not_found = 500,
    not_ready = 600,
    illegal_address = 700,
    peer_already_enabled = 704,
    already_registered = 712,
    not_supported = 801,
};

/// Thrown for a failure that a correct program can meet. The call returns the code.
struct Refusal {
    Code code;
    std::string log = {};
};

/// Prints the cause and the call in progress, and ends the process with `violation_status`.
[[noreturn]] void violate(const std::string& cause);

/// A rule that no correct program breaks, even where a real driver would let it pass.
template <class... Args>
void demand(bool holds, fmt::format_string<Args...> cause, Args&&... args) {
    if (!holds) {
        violate(detail::to_text(cause, std::forward<Args>(args)...));
    }
}

} // namespace accel::standin
