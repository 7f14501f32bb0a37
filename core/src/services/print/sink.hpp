#pragma once

#include <accel/detail/callable.hpp>
#include <accel/result.hpp>

#include <mutex>
#include <string_view>

namespace accel::detail {

/// Writes and flushes. A closed output is an error, and never a signal.
Result<> write_to_stdout(std::string_view text);

/// Where a device's text goes. Any thread may use it, and one at a time is let through.
class Sink {
public:
    /// On return, the old sink is no longer running.
    void set(Callable<void(std::string_view)> sink);
    Result<> write(std::string_view text);

private:
    std::mutex mutex_;
    Callable<void(std::string_view)> sink_;
};

} // namespace accel::detail
