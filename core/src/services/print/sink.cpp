#include "services/print/sink.hpp"

#include "base/errors.hpp"

#include <poll.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace accel::detail {
namespace {

void await_room(int descriptor) {
    pollfd request{descriptor, POLLOUT, 0};
    while (poll(&request, 1, -1) < 0 && errno == EINTR) {
    }
}

/// With stdout locked. Past stdio, which drops what it holds when a signal or a full non-blocking
/// pipe cuts a write short, but after the program's own text. On failure errno says why.
bool write_whole(std::string_view text) {
    const int descriptor = fileno(stdout);
    if (descriptor < 0) {
        return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
               std::fflush(stdout) == 0;
    }
    if (__fpending(stdout) != 0) {
        await_room(descriptor);
        if (std::fflush(stdout) != 0) {
            return false;
        }
    }
    while (!text.empty()) {
        if (const ssize_t count = write(descriptor, text.data(), text.size()); count >= 0) {
            text.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            await_room(descriptor);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

} // namespace

Result<> write_to_stdout(std::string_view text) {
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);

    flockfile(stdout);
    const bool written = write_whole(text);
    const int cause = errno;
    funlockfile(stdout);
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
