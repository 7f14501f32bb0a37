// Streams, and the events and futures that mark their work.
#include "api/handles.hpp"
#include "queue/event.hpp"

#include <accel/detail/borrowed.hpp>

namespace accel {
namespace detail {

struct EventState {
    DeviceState& device;
    std::unique_ptr<QueueEvent> event;
};

struct FutureState {
    DeviceState& device;
    std::shared_ptr<StreamState> stream;
    std::unique_ptr<QueueFuture> future;
};

namespace {

/// A public call that needs a stream which runs its work.
template <class Body>
auto call_queue(const Stream& stream, std::string_view action, const Body& body)
    -> decltype(body(std::declval<Queue&>())) {
    return call(Access::state(stream).get(), "Stream",
                [&](StreamState& state) -> decltype(body(*state.queue)) {
                    ACCEL_TRY(with_target(state, [&](Target& target) -> Result<> {
                        ACCEL_TRY(target.queue(action));
                        return success();
                    }));
                    return body(*state.queue);
                });
}

} // namespace

Result<> use(const Stream& stream, Bytes bytes, bool writes) {
    return call_queue(stream, "work on the native stream", [&](Queue& queue) -> Result<> {
        ACCEL_TRY(check_device(bytes, queue.device().memory));
        const BufferUse buffer{bytes, writes ? Use::update : Use::read};
        return queue.submit({{&buffer, 1}},
                            CommandOf([](const Placement&) -> Result<> { return success(); }));
    });
}

void note_lasting(const Stream& stream) { Access::state(stream)->queue->note_lasting(); }

bool has_failure(const Stream& stream) {
    const StreamState& state = *Access::state(stream);
    return state.device.gate.is_open() &&
           (state.queue->has_failure() || state.device.user_captures.has_failure());
}

bool can_wait(const Stream& stream) {
    return call_queue(stream, "a wait", [](Queue&) -> Result<> { return success(); }).has_value();
}

} // namespace detail

using namespace detail;

Device Stream::device() const {
    return Access::make<Device>(state_ ? state_->device.shared_from_this() : nullptr);
}

Result<> Stream::wait() const {
    return call_queue(*this, "a wait", [&](Queue& queue) -> Result<> {
        ACCEL_TRY(queue.wait());
        return state_->is_borrowed ? state_->device.user_captures.collect() : success();
    });
}

Result<bool> Stream::is_done() const {
    return call_queue(*this, "a query", [](Queue& queue) { return queue.is_done(); });
}

Result<Event> Stream::record() const {
    return call_queue(*this, "an event", [&](Queue& queue) -> Result<Event> {
        DeviceState& device = state_->device;
        ACCEL_TRY(auto event, device.pool.retrying([&] { return QueueEvent::record(queue); }));
        std::unique_ptr<EventState> state(new EventState{device, std::move(event)});
        return Access::make<Event>(device.gate.share(std::move(state), Drop::never_waits));
    });
}

Result<> Stream::wait_for(const Event& event) const {
    return call_queue(*this, "a wait for an event", [&](Queue& queue) {
        const EventState* const awaited = Access::state(event).get();
        return awaited != nullptr && &awaited->device == &state_->device
                   ? awaited->event->hold_back(queue)
                   : event.wait();
    });
}

Result<Future> Stream::future() const {
    return call_queue(*this, "a future", [&](Queue& queue) -> Result<Future> {
        DeviceState& device = state_->device;
        ACCEL_TRY(auto future, QueueFuture::make(queue));
        std::unique_ptr<FutureState> state(new FutureState{device, state_, std::move(future)});
        return Access::make<Future>(device.gate.share(std::move(state), Drop::never_waits));
    });
}

Result<> Stream::then(Callable<void()> callback) const {
    return call(*this, [&](Target& target) -> Result<> {
        if (!callback) {
            return fail(ErrorKind::invalid_argument, "the callback is null");
        }
        return target.device().memory.pool.retrying(
            [&] { return submit_callback(target, callback); });
    });
}

void* Stream::native_handle() const {
    if (!state_ || state_->queue == nullptr || state_->device.driver->interop() == nullptr) {
        return nullptr;
    }
    return state_->queue->expose_handle();
}

Result<> Event::wait() const {
    return call(state_.get(), "Event", [](EventState& state) { return state.event->wait(); });
}

Result<bool> Event::is_done() const {
    return call(state_.get(), "Event", [](EventState& state) { return state.event->is_done(); });
}

Result<double> Event::seconds_since(const Event& start) const {
    return call(state_.get(), "Event", [&](EventState& state) -> Result<double> {
        if (!start.state_) {
            return moved_from("Event");
        }
        if (&start.state_->device != &state.device) {
            return fail(ErrorKind::invalid_argument,
                        "the start is an event of {}, on another clock",
                        start.state_->device.info.id);
        }
        return state.event->seconds_since(*start.state_->event);
    });
}

Result<> Future::get() const {
    return call(state_.get(), "Future", [](FutureState& state) { return state.future->get(); });
}

bool Future::is_ready() const {
    const Result<bool> ready =
        call(state_.get(), "Future", [](FutureState& state) { return state.future->is_ready(); });
    return !ready || ready.value();
}

bool Future::await_suspend(std::coroutine_handle<> coroutine) const {
    // If no thread can be had, the coroutine goes on here and await_resume waits.
    return state_ && state_->stream->resumer.post([future = *this, coroutine]() mutable {
        static_cast<void>(future.get());
        // The coroutine holds its own; this copy must not keep the stream past its end.
        future.state_.reset();
        coroutine.resume();
    });
}

} // namespace accel
