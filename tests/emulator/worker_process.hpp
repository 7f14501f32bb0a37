// Starts the Python worker and talks to it. worker/__main__.py describes the protocol.
#pragma once

#include "arena.hpp"
#include "descriptor.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace accel::testing {

/// A socket that carries one request and its reply at a time.
class Channel {
public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    /// Returns the number in the reply. A request that the worker refuses is an error of the
    /// kind `refusal`.
    Result<std::uint64_t> ask(std::string request, ErrorKind refusal);

private:
    bool send(std::string_view text);
    bool receive_line(std::string& line);

    Descriptor socket_;
    pid_t owner_ = ::getpid();
    std::mutex mutex_;
};

class WorkerProcess {
public:
    static Result<std::unique_ptr<WorkerProcess>> start(const std::string& checkout, Arena& arena);
    WorkerProcess(pid_t process, Descriptor modules, Descriptor dispatches);
    /// Kills the worker and waits for it.
    ~WorkerProcess();

    /// Separate channels, so that a module can load while a kernel waits for the host.
    Channel& modules() { return modules_; }
    Channel& dispatches() { return dispatches_; }

private:
    pid_t process_;
    pid_t owner_ = ::getpid();
    Channel modules_;
    Channel dispatches_;
};

} // namespace accel::testing
