// What the public handles point to, and the way from a handle into its device.
#pragma once

#include "device/device_state.hpp"
#include "queue/commands.hpp"

#include <accel/launch.hpp>

namespace accel::detail {

struct StreamState {
    DeviceState& device;
    const std::shared_ptr<Target> target;
    /// The same object, unless the stream only records.
    Queue* const queue;
    /// The user may be capturing it.
    const bool is_borrowed = false;
    /// Resumes the coroutines that await its futures.
    SerialWorker resumer{};
};

[[gnu::cold]] Error moved_from(const char* type) noexcept;

/// Makes a public call through the handle's gate: `body(state)`.
template <class State, class Body>
auto call(State* state, const char* type, const Body& body) -> decltype(body(*state)) {
    if (state == nullptr) [[unlikely]] {
        return moved_from(type);
    }
    return state->device.gate.call([&] { return body(*state); });
}

template <class Body>
auto call(const Device& device, const Body& body) -> decltype(body(*Access::state(device))) {
    DeviceState* const state = Access::state(device).get();
    if (state == nullptr) [[unlikely]] {
        return moved_from("Device");
    }
    return state->gate.call([&] { return body(*state); });
}

Result<> with_borrowed_target(StreamState& stream, FunctionRef<Result<>(Target&)> body);

/// Calls `body` with where the stream's work goes just now.
template <class Body>
Result<> with_target(StreamState& stream, const Body& body) {
    return stream.is_borrowed ? with_borrowed_target(stream, body) : body(*stream.target);
}

/// A public call that does only that.
template <class Body>
Result<> call(const Stream& stream, const Body& body) {
    return call(Access::state(stream).get(), "Stream",
                [&](StreamState& state) { return with_target(state, body); });
}

Stream make_stream(DeviceState& device, std::shared_ptr<Target> target, Queue* queue,
                   bool is_borrowed = false);

/// What every launch does inside the gate. Without a stream it waits. `find` gives the kernel, and
/// is called where loading code cannot spoil a capture of the stream.
template <class Find>
Result<> launch_on(DeviceState& device, StreamState* stream, const Find& find,
                   const LaunchSize& size, const Arguments& arguments) {
    const auto submit = [&](Target& target) -> Result<> {
        ACCEL_TRY(const LoadedKernel* kernel, find());
        return submit_launch(target, *kernel, size, arguments);
    };
    return stream != nullptr ? with_target(*stream, submit) : device.queues.run(submit);
}

} // namespace accel::detail
