// Events, and the futures built on them.
#include "stream_state.hpp"

namespace accel {
namespace detail {

EventState::EventState(const std::shared_ptr<StreamState>& stream, EventHandle event)
    : device(stream->device()), timeline(stream->timeline()), handle(event), stream_(stream) {}

EventState::~EventState() { device.defer(device.driver().destroy(handle)); }

Result<std::unique_ptr<EventState>> EventState::record(const std::shared_ptr<StreamState>& stream,
                                                       bool timed) {
    ACCEL_TRY(stream->require_live("an event or a future"));
    Driver& driver = stream->device().driver();
    ACCEL_TRY(auto* handle, driver.create_event(timed));
    auto event = std::make_unique<EventState>(stream, handle);
    const std::lock_guard lock(event->timeline->mutex());
    ACCEL_TRY(driver.record(handle, event->timeline->handle()));
    event->position = event->timeline->submitted();
    return event;
}

void EventState::collect() const {
    if (const auto stream = stream_.lock()) {
        stream->collect(position);
    }
}

Result<> EventState::wait() const {
    Result<> waited = device.driver().wait(handle);
    if (waited || waited.error().kind() == ErrorKind::device_lost) {
        collect();
    }
    return waited;
}

Result<bool> EventState::is_done() const {
    ACCEL_TRY(const bool done, device.driver().is_done(handle));
    if (done) {
        collect();
    }
    return done;
}

} // namespace detail

using namespace detail;

Result<> Event::wait() const {
    return state_->device.call([&] { return state_->wait(); });
}

Result<bool> Event::is_done() const {
    return state_->device.call([&] { return state_->is_done(); });
}

Result<double> Event::seconds_since(const Event& start) const {
    DeviceState& device = state_->device;
    return device.call([&]() -> Result<double> {
        if (&start.state_->device != &device) {
            return fail(ErrorKind::invalid_argument,
                        "the start is an event of {}, on another clock",
                        start.state_->device.info().id);
        }
        ACCEL_TRY(start.state_->wait());
        ACCEL_TRY(state_->wait());
        return device.driver().seconds_between(start.state_->handle, state_->handle);
    });
}

Result<> Future::get() const {
    return state_->stream->device().call([&]() -> Result<> {
        ACCEL_TRY(state_->event->wait());
        return state_->stream->resolve(*state_);
    });
}

bool Future::is_ready() const {
    const auto done = state_->stream->device().call([&] { return state_->event->is_done(); });
    return !done || done.value();
}

bool Future::await_suspend(std::coroutine_handle<> coroutine) const {
    // If no thread can be had, the coroutine goes on here and await_resume waits.
    return state_->stream->resumer().post([future = *this, coroutine]() mutable {
        static_cast<void>(future.get());
        // The coroutine holds its own; this copy must not keep the stream past its end.
        future.state_.reset();
        coroutine.resume();
    });
}

} // namespace accel
