// A backend's part in running work: its streams, its events, and what can be enqueued. driver.hpp
// has the rules that all roles share.
#pragma once

#include "hal/code.hpp"

#include <accel/dim3.hpp>

namespace accel::detail {

using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;

enum class Direction { to_device, to_host, on_device, inferred };

/// `rows` runs of `width` bytes. The pitches matter only when there are several rows.
struct CopyRequest {
    void* to = nullptr;
    const void* from = nullptr;
    std::size_t width = 0;
    Direction direction = Direction::inferred;
    std::size_t rows = 1;
    std::size_t to_pitch = 0;
    std::size_t from_pitch = 0;
};

struct LaunchRequest {
    FunctionHandle function = nullptr;
    Dim3 grid;
    Dim3 block;
    std::uint32_t shared_bytes = 0;
    /// One pointer for each parameter. The values are copied before the call returns.
    void** parameters = nullptr;
    /// The kernel itself waits for the one before it, so the driver may start it sooner.
    bool may_start_early = false;
    /// All its blocks have to run at once. Core has checked that they can.
    bool is_cooperative = false;
};

/// Runs once, on any thread, after the stream's earlier work and before its later work.
/// `completed` is false if that work was lost.
struct StreamCallback {
    virtual void run(bool completed) noexcept = 0;

protected:
    ~StreamCallback() = default;
};

/// Several threads may use one stream at once.
class QueueDriver {
public:
    /// Never ordered against the null stream. `priority` is -1 (low), 0 or 1 (high).
    virtual Result<StreamHandle> create_stream(int priority) = 0;
    virtual Result<> destroy(StreamHandle stream) = 0;
    virtual Result<> wait(StreamHandle stream) = 0;
    virtual Result<bool> is_done(StreamHandle stream) = 0;

    virtual Result<> launch(StreamHandle stream, const LaunchRequest& request) = 0;
    /// A plain host range may be on either side; core then waits before it returns to the user.
    virtual Result<> copy(StreamHandle stream, const CopyRequest& request) = 0;
    /// Sets `count` units of 1, 2 or 4 bytes of device memory, at an address aligned to the unit.
    virtual Result<> fill(StreamHandle stream, void* address, std::uint32_t value, unsigned unit,
                          std::size_t count) = 0;
    virtual Result<> order_after(StreamHandle stream, EventHandle event) = 0;
    /// Core keeps the callback alive until it has run. Never called during a capture.
    virtual Result<> call_back(StreamHandle stream, StreamCallback& callback) = 0;

    virtual Result<EventHandle> create_event(bool timed) = 0;
    virtual Result<> destroy(EventHandle event) = 0;
    virtual Result<> record(EventHandle event, StreamHandle stream) = 0;
    virtual Result<> wait(EventHandle event) = 0;
    virtual Result<bool> is_done(EventHandle event) = 0;
    virtual Result<double> seconds_between(EventHandle start, EventHandle end) = 0;

protected:
    ~QueueDriver() = default;
};

} // namespace accel::detail
