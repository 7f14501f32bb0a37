// What the calls into either vendor's driver have in common.
#pragma once

#include "backend.hpp"
#include "errors.hpp"

#include <cstddef>
#include <string_view>

namespace accel::detail {

/// What a vendor's code means to the user.
struct Diagnosis {
    ErrorKind kind = ErrorKind::driver;
    /// What to do about it. May be empty.
    std::string_view advice;
};

/// Core adds the advice.
inline constexpr Diagnosis device_is_lost{ErrorKind::device_lost, ""};

/// "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2): out of memory; advice".
/// `name` and `text` are the driver's words for the code, and may be null.
inline Error vendor_error(const char* call, int code, const char* name, const char* text,
                          const Diagnosis& diagnosis) {
    const std::string_view code_name = name != nullptr ? name : "an unknown code";
    std::string message = to_text("{} failed with {} ({})", call, code_name, code);
    if (text != nullptr && text != code_name) {
        message.append(": ").append(text);
    }
    if (!diagnosis.advice.empty()) {
        message.append("; ").append(diagnosis.advice);
    }
    return {diagnosis.kind, std::move(message), code};
}

/// Whether one two-dimensional call can take a copy of several rows.
inline bool pitches_fit(const CopyRequest& request, std::size_t max_pitch) {
    return request.to_pitch <= max_pitch && request.from_pitch <= max_pitch;
}

/// For the copies that a driver's two-dimensional call refuses.
inline Result<> copy_row_by_row(Driver& driver, StreamHandle stream, const CopyRequest& request) {
    for (std::size_t row = 0; row < request.rows; ++row) {
        ACCEL_TRY(driver.copy(
            stream, {.to = static_cast<std::byte*>(request.to) + row * request.to_pitch,
                     .from = static_cast<const std::byte*>(request.from) + row * request.from_pitch,
                     .width = request.width,
                     .direction = request.direction}));
    }
    return success();
}

/// A stream callback as both vendors declare it. Each uses 0 for success.
template <class Stream, class Status>
void run_stream_callback(Stream /*stream*/, Status status, void* callback) {
    static_cast<StreamCallback*>(callback)->run(status == Status{});
}

} // namespace accel::detail
