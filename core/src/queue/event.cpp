#include "queue/event.hpp"

namespace accel::detail {

Result<std::unique_ptr<QueueEvent>> QueueEvent::record(Queue& queue) {
    const DeviceQueues& device = queue.device();
    ACCEL_TRY(auto* handle, device.driver.create_event(true));
    auto event = std::make_unique<QueueEvent>(device, handle);
    ACCEL_TRY(queue.submit({}, CommandOf([&](const Placement& placement) {
                               event->point_ = placement.point;
                               return placement.driver.record(handle, placement.stream);
                           })));
    return event;
}

QueueEvent::~QueueEvent() { device_.memory.gate.defer(device_.driver.destroy(handle_)); }

Result<> QueueEvent::wait() const {
    Timeline& timeline = *point_.timeline;
    // The driver is not asked about an event that has been reached, whose stream may be gone.
    Result<> waited = point_.has_ended()
                          ? device_.memory.gate.check_not_lost()
                          : timeline.note_waited(point_.position, device_.driver.wait(handle_));
    if (point_.has_ended()) {
        timeline.deliver(point_.position);
    }
    return waited;
}

Result<bool> QueueEvent::is_done() const {
    if (!point_.has_ended()) {
        ACCEL_TRY(const bool is_done, device_.driver.is_done(handle_));
        if (!is_done) {
            return false;
        }
        point_.timeline->note_reached(point_.position);
    }
    ACCEL_TRY(wait());
    return true;
}

Result<double> QueueEvent::seconds_since(const QueueEvent& start) const {
    ACCEL_TRY(start.wait());
    ACCEL_TRY(wait());
    return device_.driver.seconds_between(start.handle_, handle_);
}

Result<> QueueEvent::hold_back(Queue& waiter) const {
    if (point_.has_ended()) {
        return device_.memory.gate.check_not_lost();
    }
    return waiter.submit({.may_stall = true}, CommandOf([&](const Placement& placement) {
                             return placement.driver.order_after(placement.stream, handle_);
                         }));
}

Result<std::unique_ptr<QueueFuture>> QueueFuture::make(Queue& queue) {
    Timeline& timeline = *queue.timeline();
    auto future = std::make_unique<QueueFuture>(timeline);
    // It has a position of its own, which also covers work that accel does not see.
    ACCEL_TRY(queue.submit({}, CommandOf([&](const Placement& placement) -> Result<> {
                               future->inherited_ = queue.inherited();
                               timeline.failures().open(future->coverage_,
                                                        placement.point.position);
                               return success();
                           })));
    ACCEL_TRY(timeline.mark());
    return future;
}

QueueFuture::~QueueFuture() { timeline_.failures().close(coverage_); }

Result<> QueueFuture::get() {
    ACCEL_TRY(timeline_.finish(coverage_.last));
    const std::lock_guard lock(mutex_);
    if (!outcome_) {
        const Result<> own = timeline_.failures().take(coverage_);
        outcome_ = own ? inherited_.take_failure(coverage_.maker) : own;
    }
    return *outcome_;
}

Result<bool> QueueFuture::is_ready() {
    ACCEL_TRY(timeline_.poll(coverage_.last));
    if (!timeline_.has_reached(coverage_.last)) {
        return false;
    }
    timeline_.deliver(coverage_.last);
    return true;
}

} // namespace accel::detail
