#include "sink.hpp"

#include "errors.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace accel::detail {

Result<> write_to_stdout(std::string_view text) {
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);

    // Through stdio, so that the text keeps its place among the program's own.
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    const int cause = errno;
    if (!written && cause == EPIPE) {
        const timespec at_once{};
        sigtimedwait(&broken_pipe, nullptr, &at_once);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);

    if (!written) {
        return fail(ErrorKind::io,
                    "a kernel's text could not be written to the standard output: {}",
                    std::generic_category().message(cause));
    }
    return success();
}

void Sink::set(Callable<void(std::string_view)> sink) {
    const std::lock_guard lock(mutex_);
    std::swap(sink_, sink);
}

Result<> Sink::write(std::string_view text) {
    const std::lock_guard lock(mutex_);
    if (!sink_) {
        return write_to_stdout(text);
    }
    try {
        sink_(text);
        return success();
    } catch (...) {
        return fail(ErrorKind::callback, "the print sink threw: {}", current_exception_text());
    }
}

} // namespace accel::detail
