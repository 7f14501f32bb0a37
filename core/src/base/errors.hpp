// Building errors. Text is formatted only on failure.
#pragma once

#include <accel/device_info.hpp>
#include <accel/result.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace accel::detail {

std::string make_text(fmt::string_view format, fmt::format_args args);

/// fmt::format, compiled once: header-only, it costs each file that calls it several seconds.
template <class... Args>
std::string to_text(fmt::format_string<Args...> format, Args&&... args) {
    return make_text(format, fmt::make_format_args(args...));
}

[[gnu::cold]] Error make_error(ErrorKind kind, fmt::string_view format, fmt::format_args args);

template <class... Args>
Error fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    return make_error(kind, format, fmt::make_format_args(args...));
}

/// The same error, with "context: " before its message.
[[gnu::cold]] Error prefixed(std::string_view context, const Error& error);

/// For steps that must all be tried.
class FirstError {
public:
    void note(const Result<>& step) {
        if (!step && !has_failed_) {
            first_ = step.assume_error();
            has_failed_ = true;
        }
    }
    [[nodiscard]] Result<> result() const { return has_failed_ ? Result<>(first_) : success(); }

private:
    // Not a Result, whose assignment g++ 14 takes for a use of uninitialised memory.
    Error first_;
    bool has_failed_ = false;
};

/// Tries once more after a failure, for a wait that protects memory which is about to be released.
/// It returns the first attempt's result.
template <class Wait>
Result<> insist(const Wait& wait) {
    Result<> waited = wait();
    if (!waited) {
        static_cast<void>(wait());
    }
    return waited;
}

/// ErrorKind::unsupported unless the device has the capability.
Result<> require(bool capability, std::string_view what, const DeviceInfo& device);

/// Made ahead of time, since there may be no memory to make it when it is needed.
const Error& host_is_out_of_memory();

/// The error for the std::bad_alloc or std::system_error being handled. It rethrows any other.
[[gnu::cold]] Error current_resource_error();

/// Calls `body`, and returns a lack of memory or of threads as an error.
template <class Body>
auto without_throwing(const Body& body) -> decltype(body()) {
    try {
        return body();
    } catch (const std::exception&) {
        return current_resource_error();
    }
}

/// The message of the exception being handled.
std::string current_exception_text();

/// A size as people read it: "512 B", "1.5 GiB".
std::string size_text(std::uint64_t bytes);

} // namespace accel::detail
