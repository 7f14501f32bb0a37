#include "child.hpp"

#include "base/errors.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>
#include <thread>

namespace accel::tool {
namespace {

/// A file in memory. Unlike a pipe, it never makes its writer wait.
class MemoryFile {
public:
    MemoryFile() = default;
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { ::close(descriptor); }

    /// At most its first 64 KiB.
    [[nodiscard]] std::string contents() const {
        std::string text(64 << 10, '\0');
        const ssize_t size = ::pread(descriptor, text.data(), text.size(), 0);
        text.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
        return text;
    }

    const int descriptor = ::memfd_create("accel-selftest", MFD_CLOEXEC);
};

[[noreturn]] void be_the_child(const std::function<void(const Tell&)>& work,
                               const MemoryFile& messages, const MemoryFile& output) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(output.descriptor, STDOUT_FILENO);
    ::dup2(output.descriptor, STDERR_FILENO);
    work([&](const Message& message) {
        const std::string record = message.topic + '\0' + message.text + '\0';
        if (::write(messages.descriptor, record.data(), record.size()) != std::ssize(record)) {
            std::perror("cannot report a result");
            std::_Exit(1);
        }
    });
    // With the exit handlers, because a driver can hang there too.
    std::exit(0);
}

std::string cause_of(int status) {
    if (WIFSIGNALED(status)) {
        return detail::to_text("the process was ended by signal {} ({})", WTERMSIG(status),
                               ::strsignal(WTERMSIG(status)));
    }
    return detail::to_text("the process exited with status {}", WEXITSTATUS(status));
}

} // namespace

Result<ChildOutcome> run_in_child(const std::function<void(const Tell&)>& work,
                                  std::chrono::duration<double> limit) {
    const MemoryFile messages;
    const MemoryFile output;
    // Whoever started this program may have chosen to ignore its children.
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t child = messages.descriptor < 0 || output.descriptor < 0 ? -1 : ::fork();
    if (child < 0) {
        return detail::fail(ErrorKind::io, "cannot start a process: {}", std::strerror(errno));
    }
    if (child == 0) {
        be_the_child(work, messages, output);
    }

    ChildOutcome outcome;
    const auto deadline = std::chrono::steady_clock::now() + limit;
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() >= deadline) {
            // It is not waited for: a process that is stuck in the kernel's driver may never end.
            ::kill(child, SIGKILL);
            outcome.end = ChildOutcome::End::timed_out;
            outcome.cause = detail::to_text("the test had not ended after {:g} s", limit.count());
            break;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    if (status != 0) {
        outcome.end = ChildOutcome::End::died;
        outcome.cause = cause_of(status);
    }
    std::istringstream records(messages.contents());
    for (Message message;
         std::getline(records, message.topic, '\0') && std::getline(records, message.text, '\0');) {
        outcome.messages.push_back(message);
    }
    outcome.output = output.contents();
    return outcome;
}

} // namespace accel::tool
