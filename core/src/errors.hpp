// Building errors. Text is formatted only on failure.
#pragma once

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
        if (first_ && !step) {
            first_ = step;
        }
    }
    [[nodiscard]] Result<> result() const { return first_; }

private:
    Result<> first_ = success();
};

/// The message of the exception being handled.
std::string current_exception_text();

/// A size as people read it: "512 B", "1.5 GiB".
std::string size_text(std::uint64_t bytes);

} // namespace accel::detail
