// How a piece of work is described, whether it is enqueued, recorded or captured.
#pragma once

#include "services/heaps.hpp"
#include "services/services.hpp"

namespace accel::detail {

/// The parts of a device that its streams need.
struct DeviceQueues {
    const DeviceMemory& memory;
    const DeviceServices& services;
    Heaps& heaps;
    QueueDriver& driver;
    /// Null where the backend lacks the role.
    GraphDriver* graphs;
    InteropDriver* interop;
};

/// What a piece of work needs before it can start.
struct Needs {
    std::span<const BufferUse> buffers{};
    /// The uses_* flags.
    u32 uses = 0;
    std::span<const HostCallable> callables{};
    /// It may wait for the host or for another stream, and so for any length of time.
    bool may_stall = false;
    /// It is a stream callback, which no driver's graph can hold.
    bool is_callback = false;
    bool is_fill = false;
    bool is_cooperative = false;
};

/// A piece of work's place in a stream, and the services that it has there.
struct Placement {
    QueueDriver& driver;
    StreamHandle stream;
    Point point;
    const std::shared_ptr<Services>& services;
    /// For LaunchHeader::launch.
    u32 launch;
    /// It has no serial unless the work uses a heap.
    HeapLease heap{};
};

/// The driver calls of a piece of work.
class Command {
public:
    virtual ~Command() = default;
    virtual Result<> issue(const Placement& placement) const = 0;
    /// A copy that owns all that it refers to, for a graph.
    [[nodiscard]] virtual std::unique_ptr<const Command> keep() const = 0;
};

/// A Command from a function object. One that may be recorded must own all that it refers to.
template <class Issue>
class CommandOf final : public Command {
public:
    explicit CommandOf(Issue issue) : issue_(std::move(issue)) {}

    Result<> issue(const Placement& placement) const override { return issue_(placement); }
    [[nodiscard]] std::unique_ptr<const Command> keep() const override {
        return std::make_unique<CommandOf>(*this);
    }

private:
    Issue issue_;
};

class Queue;

/// Where work goes: into a stream, a Graph being recorded, or a graph that the user is capturing.
/// Any thread may use one.
class Target {
public:
    explicit Target(const DeviceQueues& device) : device_(device) {}
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;

    [[nodiscard]] const DeviceQueues& device() const { return device_; }

    /// The buffers belong to this device.
    virtual Result<> submit(const Needs& needs, const Command& command) = 0;
    /// The stream behind it, or else an error that says why `action` cannot be done here.
    virtual Result<Queue*> queue(std::string_view action) = 0;
    /// The timeline of that stream, or null.
    virtual Timeline* timeline() { return nullptr; }

protected:
    const DeviceQueues& device_;
};

} // namespace accel::detail
