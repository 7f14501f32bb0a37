#include "worker_process.hpp"

#include "base/errors.hpp"

#include "arena_layout.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <vector>

namespace accel::testing {
namespace {

/// Holds a dispatch's packet and kernel arguments.
constexpr std::size_t dispatch_area_bytes = 128 << 10;

struct SocketPair {
    Descriptor ours;
    Descriptor theirs;
};

Result<SocketPair> make_socket_pair() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return system_failure("create a socket");
    }
    return SocketPair{Descriptor(ends[0]), Descriptor(ends[1])};
}

// tinygrad obeys dozens of plainly named variables, such as DEBUG, so the worker gets few of ours.
std::vector<std::string> worker_environment() {
    std::vector<std::string> entries{"CC=" ACCEL_EMULATOR_CLANG};
    for (const char* name : {"PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "LD_LIBRARY_PATH"}) {
        if (const char* value = std::getenv(name)) {
            entries.push_back(detail::to_text("{}={}", name, value));
        }
    }
    return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

Result<pid_t> spawn(std::vector<std::string> command, std::initializer_list<int> inherited) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const int number : inherited) {
        // Duplicating a descriptor onto itself clears close-on-exec, in the child alone.
        ::posix_spawn_file_actions_adddup2(&actions, number, number);
    }
    auto environment = worker_environment();
    pid_t process = 0;
    const int code =
        ::posix_spawn(&process, command[0].c_str(), &actions, nullptr,
                      null_terminated(command).data(), null_terminated(environment).data());
    ::posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        return system_failure("start " + command[0], code);
    }
    return process;
}

} // namespace

Result<std::uint64_t> Channel::ask(std::string request, ErrorKind refusal) {
    if (::getpid() != owner_) {
        return Error(ErrorKind::driver, "a forked child cannot use its parent's emulator");
    }
    request += '\n';
    std::string reply;
    const std::lock_guard lock(mutex_);
    if (!send(request) || !receive_line(reply)) {
        return Error(ErrorKind::device_lost,
                     "the emulator's worker process has died; its standard error may say why");
    }
    const std::size_t space = reply.find(' ');
    const std::string status = reply.substr(0, space);
    std::string text = reply.substr(space + 1);
    if (status == "ok") {
        return std::strtoull(text.c_str(), nullptr, 10);
    }
    return Error(status == "refused" ? refusal : ErrorKind::device_lost, std::move(text));
}

bool Channel::send(std::string_view text) {
    while (!text.empty()) {
        const ssize_t sent = ::send(socket_.number(), text.data(), text.size(), MSG_NOSIGNAL);
        if (sent > 0) {
            text.remove_prefix(static_cast<std::size_t>(sent));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool Channel::receive_line(std::string& line) {
    std::array<char, 512> buffer{};
    while (!line.ends_with('\n')) {
        const ssize_t received = ::recv(socket_.number(), buffer.data(), buffer.size(), 0);
        if (received > 0) {
            line.append(buffer.data(), static_cast<std::size_t>(received));
        } else if (received == 0 || errno != EINTR) {
            return false;
        }
    }
    line.pop_back();
    return true;
}

Result<std::unique_ptr<WorkerProcess>> WorkerProcess::start(const std::string& checkout,
                                                            Arena& arena) {
    if (std::string_view(ACCEL_EMULATOR_PYTHON).empty()) {
        return Error(ErrorKind::no_device,
                     "the emulator needs Python 3.11 or later; install it and run CMake again");
    }
    ACCEL_TRY(auto modules, make_socket_pair());
    ACCEL_TRY(auto dispatches, make_socket_pair());
    const auto address = [](const void* p) { return reinterpret_cast<std::uintptr_t>(p); };
    ACCEL_TRY(
        const pid_t process,
        spawn({ACCEL_EMULATOR_PYTHON, "-I", "-B", ACCEL_EMULATOR_WORKER,
               detail::to_text("--checkout={}", checkout),
               detail::to_text("--engine={}", ACCEL_EMULATOR_ENGINE),
               detail::to_text("--parent={}", ::getpid()),
               detail::to_text("--arena-file={}", arena.file().number()),
               detail::to_text("--arena={}", address(arena.base())),
               detail::to_text("--arena-bytes={}", arena_bytes),
               detail::to_text("--dispatch-area={}", address(arena.allocate(dispatch_area_bytes))),
               detail::to_text("--dispatch-area-bytes={}", dispatch_area_bytes),
               detail::to_text("--module-socket={}", modules.theirs.number()),
               detail::to_text("--dispatch-socket={}", dispatches.theirs.number())},
              {arena.file().number(), modules.theirs.number(), dispatches.theirs.number()}));
    // With our copies closed, the worker's death ends a read instead of leaving it waiting.
    modules.theirs = Descriptor();
    dispatches.theirs = Descriptor();

    auto worker = std::make_unique<WorkerProcess>(process, std::move(modules.ours),
                                                  std::move(dispatches.ours));
    ACCEL_TRY(worker->modules().ask("start", ErrorKind::no_device));
    return worker;
}

WorkerProcess::WorkerProcess(pid_t process, Descriptor modules, Descriptor dispatches)
    : process_(process), modules_(std::move(modules)), dispatches_(std::move(dispatches)) {}

WorkerProcess::~WorkerProcess() {
    // Unless it is still our running child, the number may belong to another process by now.
    if (::getpid() != owner_ || ::waitpid(process_, nullptr, WNOHANG) != 0) {
        return;
    }
    ::kill(process_, SIGKILL);
    while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

} // namespace accel::testing
