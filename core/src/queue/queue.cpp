#include "queue/queue.hpp"

namespace accel::detail {
namespace {

/// A stream that nobody waits for is polled this often once it seems this far behind, so that what
/// is remembered of its work stays bounded.
constexpr Position poll_interval = 2048;

} // namespace

Queue::Queue(const DeviceQueues& device, StreamHandle handle, Kind kind)
    : Target(device), handle_(handle), kind_(kind),
      timeline_(device.memory.timelines.take_for_stream(
          kind == Kind::blocking ? Timelines::Audience::caller : Timelines::Audience::anyone)),
      services_(std::make_shared<Services>(device.services, timeline_)) {
    timeline_.open(handle, services_);
    if (kind == Kind::adopted) {
        timeline_.expect_unseen_work();
    }
}

Queue::~Queue() {
    Gate& gate = device_.memory.gate;
    const auto attempt = [&](const auto& step) { gate.defer(without_throwing(step)); };
    attempt([&] {
        return insist([&] {
            return kind_ == Kind::borrowed ? timeline_.finish(timeline_.submitted()) : finish();
        });
    });
    services_->stop_serving();
    attempt([&] { return timeline_.close(); });
    if (heap_serial_ != 0) {
        attempt([&] { return device_.heaps.release_if_idle(heap_serial_); });
    }
    if (kind_ == Kind::created || kind_ == Kind::blocking) {
        attempt([&] { return device_.driver.destroy(handle_); });
    }
    device_.memory.timelines.give_back_from_stream(timeline_);
}

StreamHandle Queue::expose_handle() {
    if (kind_ != Kind::borrowed) {
        timeline_.expect_unseen_work();
    }
    return handle_;
}

[[gnu::flatten]] Result<> Queue::submit(const Needs& needs, const Command& command) {
    const std::lock_guard lock(timeline_.enqueuing());
    const Point point{&timeline_, timeline_.submitted() + 1};
    Result<> result = without_throwing([&] { return enqueue(needs, command, point); });
    // Even on failure, since other threads may already be waiting for this position.
    timeline_.advance();
    // Others ask after work that holds a buffer or a heap, perhaps while the user is capturing.
    if (kind_ == Kind::borrowed &&
        (!is_lasting_ || !needs.buffers.empty() || (needs.uses & uses_heap) != 0)) {
        const Result<> marked = timeline_.mark();
        return result ? marked : result;
    }
    return result;
}

Result<> Queue::enqueue(const Needs& needs, const Command& command, Point point) {
    const Position reached = timeline_.reached();
    timeline_.failures().note_author(point.position, reached);
    if (point.position % poll_interval == 0 && point.position - reached >= poll_interval) {
        ACCEL_TRY(timeline_.poll(point.position - 1));
    }
    Placement placement{device_.driver, handle_, point, services_, launch_number(point.position)};
    if (needs.uses != 0) {
        ACCEL_TRY(services_->prepare(needs.uses, needs.callables, point.position));
    }
    if ((needs.uses & uses_heap) != 0) {
        ACCEL_TRY(placement.heap, lease_heap(point));
    }
    if (const Result<> ordered = without_throwing([&] { return order(needs, point); }); !ordered) {
        // The claim has taken the place of these, so they must have ended before it does.
        static_cast<void>(insist([&] { return dependencies_.conflicts.wait(); }));
        return ordered;
    }
    ACCEL_TRY(command.issue(placement));
    inherit();
    return success();
}

[[gnu::noinline]] Result<HeapLease> Queue::lease_heap(Point point) {
    ACCEL_TRY(const HeapLease heap, device_.heaps.lease(point, heap_serial_));
    if (heap.serial != heap_serial_) {
        // In the stream's order, since earlier kernels may still be using an earlier heap.
        heap_serial_ = 0;
        const auto address = reinterpret_cast<std::uintptr_t>(heap.address);
        auto* const pointer =
            reinterpret_cast<std::byte*>(services_->context()) + offsetof(Context, heap);
        for (const unsigned half : {0U, 1U}) {
            ACCEL_TRY(device_.driver.fill(handle_, pointer + 4 * half,
                                          static_cast<u32>(address >> 32 * half), 4, 1));
        }
        heap_serial_ = heap.serial;
    }
    return heap;
}

Result<> Queue::order(const Needs& needs, Point point) {
    claim(device_.memory.timelines, needs.buffers, point, needs.uses != 0, dependencies_);
    if (needs.may_stall) {
        ACCEL_TRY(timeline_.mark());
    }
    return dependencies_.conflicts.empty() ? success() : follow_conflicts();
}

[[gnu::noinline]] Result<> Queue::follow_conflicts() {
    for (const Point& conflict : dependencies_.conflicts) {
        if (!ordered_after_.covers(conflict)) {
            // The other stream may be held up for long.
            ACCEL_TRY(timeline_.mark());
            ACCEL_TRY(const Position awaited,
                      conflict.timeline->hold_back(handle_, conflict.position));
            ordered_after_.add({conflict.timeline, awaited});
        }
    }
    return success();
}

/// Only once the work is in the stream, since a wait that sees it here takes it to have ended.
void Queue::inherit() {
    Lineage& lineage = dependencies_.lineage;
    if (!lineage.is_within(timeline_)) [[unlikely]] {
        lineage.forget(timeline_);
        const std::lock_guard lock(inherited_lock_);
        inherited_.add(lineage);
        has_inherited_ = true;
    }
}

Lineage Queue::inherited() {
    if (!has_inherited_) [[likely]] {
        return {};
    }
    const std::lock_guard lock(inherited_lock_);
    inherited_.forget_settled();
    has_inherited_ = !inherited_.empty();
    return inherited_;
}

void Queue::forget_inherited() {
    if (has_inherited_) {
        const std::lock_guard lock(inherited_lock_);
        inherited_.clear();
        has_inherited_ = false;
    }
}

Result<> Queue::finish_until(Position end) {
    Result<> waited = timeline_.note_waited(end, device_.driver.wait(handle_));
    // A lost device's text may explain the loss.
    if (timeline_.has_reached(end)) {
        timeline_.deliver(end);
    }
    return waited;
}

Result<> Queue::finish() { return finish_until(timeline_.submitted()); }

Result<> Queue::wait() {
    const Lineage sources = inherited();
    const Position end = timeline_.submitted();
    ACCEL_TRY(finish_until(end));
    ACCEL_TRY(timeline_.failures().take_through(end));
    return sources.take_failure(this_thread_id());
}

Result<bool> Queue::is_done() {
    const Position end = timeline_.submitted();
    ACCEL_TRY(const bool is_idle, device_.driver.is_done(handle_));
    if (is_idle) {
        timeline_.note_reached(end);
        timeline_.deliver(end);
    }
    return is_idle;
}

} // namespace accel::detail
