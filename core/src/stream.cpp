#include "stream_state.hpp"

namespace accel {

using namespace detail;

Device Stream::device() const { return Access::make<Device>(state_->device().shared_from_this()); }

Result<> Stream::wait() const {
    return state_->device().call([&]() -> Result<> {
        ACCEL_TRY(state_->require_live("a wait"));
        return state_->wait();
    });
}

Result<bool> Stream::is_done() const {
    return state_->device().call([&]() -> Result<bool> {
        ACCEL_TRY(state_->require_live("a query"));
        return state_->is_done();
    });
}

Result<Event> Stream::record() const {
    return state_->device().call([&]() -> Result<Event> {
        ACCEL_TRY(auto event, EventState::record(state_, true));
        return Access::make<Event>(state_->device().share(std::move(event)));
    });
}

Result<> Stream::wait_for(const Event& event) const {
    const EventState& awaited = *Access::state(event);
    return state_->device().call([&]() -> Result<> {
        ACCEL_TRY(state_->require_live("a wait for an event"));
        if (&awaited.device != &state_->device()) {
            return event.wait();
        }
        ACCEL_TRY(state_->enqueue({}, [&](const Site& site) {
            return site.driver.order_after(site.handle, awaited.handle);
        }));
        state_->timeline()->note_ordered_after(*awaited.timeline, awaited.position);
        return success();
    });
}

Result<Future> Stream::future() const {
    return state_->device().call([&]() -> Result<Future> {
        auto future = std::make_unique<FutureState>();
        future->stream = state_;
        ACCEL_TRY(future->event, EventState::record(state_, false));
        auto shared = state_->device().share(std::move(future));
        state_->enrol(shared);
        return Access::make<Future>(std::move(shared));
    });
}

Result<> Stream::then(Callable<void()> callback) const {
    return state_->device().call([&]() -> Result<> {
        if (!callback) {
            return fail(ErrorKind::invalid_argument, "the callback is null");
        }
        if (Recording* recording = state_->recording()) {
            recording->has_callbacks = true;
        }
        return state_->submit({}, [callback](const Site& site) {
            return site.stream.enqueue_callback(site, callback);
        });
    });
}

void* Stream::native_handle() const {
    if (!state_->timeline() || !state_->device().info().capabilities.native_handles) {
        return nullptr;
    }
    state_->timeline()->share();
    return state_->timeline()->handle();
}

Result<> detail::use(const Stream& stream, Bytes bytes, bool writes) {
    const BufferUse buffer{bytes, writes};
    return state_of(stream).device().call([&]() -> Result<> {
        ACCEL_TRY(state_of(stream).require_live("work on the native stream"));
        if (bytes.owner != nullptr && &bytes.owner->device() != &state_of(stream).device()) {
            return fail(ErrorKind::invalid_argument, "the buffer belongs to {}",
                        bytes.owner->device().info().id);
        }
        return state_of(stream).enqueue({{&buffer, 1}},
                                        [](const Site&) -> Result<> { return success(); });
    });
}

} // namespace accel
