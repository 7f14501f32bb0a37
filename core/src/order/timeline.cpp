#include "order/timeline.hpp"

#include <algorithm>

namespace accel::detail {
namespace {

constexpr std::size_t max_spare_events = 16;

} // namespace

void Timeline::open(StreamHandle stream, std::weak_ptr<OutputReader> reader) {
    const std::lock_guard lock(markers_lock_);
    stream_ = stream;
    const std::lock_guard reading(reader_lock_);
    reader_ = std::move(reader);
}

Result<> Timeline::close() {
    {
        const std::lock_guard lock(enqueuing_);
        has_unseen_work_ = false;
        note_reached(submitted());
        note_delivered(submitted());
    }
    std::unique_lock lock(markers_lock_);
    for (Backoff backoff; std::ranges::any_of(markers_, &Marker::waiters);) {
        lock.unlock();
        backoff.pause();
        lock.lock();
    }
    FirstError first;
    for (const Marker& marker : markers_) {
        first.note(driver_.destroy(marker.event));
    }
    for (auto* event : spare_events_) {
        first.note(driver_.destroy(event));
    }
    markers_.clear();
    spare_events_.clear();
    return first.result();
}

void Timeline::finish_on_host() {
    // Reached first, so that nobody takes it for work that a marker could follow.
    reached_.store(submitted() + 1, std::memory_order_release);
    advance();
}

Position Timeline::end() {
    if (has_unseen_work_) {
        const std::lock_guard lock(enqueuing_);
        if (has_unseen_work_) {
            advance();
        }
    }
    return submitted();
}

std::shared_ptr<OutputReader> Timeline::reader() {
    const std::lock_guard lock(reader_lock_);
    return reader_.lock();
}

void Timeline::note_reached(Position position) {
    if (has_reached(position)) {
        return;
    }
    if (const auto output = reader()) {
        output->read_faults(position);
    }
    raise_to(reached_, position);
}

Result<> Timeline::note_waited(Position position, Result<> waited) {
    if (!waited && waited.error().kind() == ErrorKind::device_lost) {
        // A lost device runs nothing more.
        gate_.note_lost(waited.error());
    } else if (!waited) {
        return waited;
    }
    note_reached(position);
    return waited;
}

void Timeline::await_submission(Position position) const {
    for (Backoff backoff; submitted() < position && !has_reached(position);) {
        backoff.pause();
    }
}

/// The first marker at or after a position that has been submitted, or null if it has been reached.
Result<Timeline::Marker*> Timeline::marker_for(Position position) {
    if (has_reached(position)) {
        return static_cast<Marker*>(nullptr);
    }
    const auto found = std::ranges::lower_bound(markers_, position, {}, &Marker::position);
    if (found != markers_.end()) {
        return &*found;
    }
    spare_events_.reserve(max_spare_events);
    while (!markers_.empty() && has_reached(markers_.front().position) &&
           markers_.front().waiters == 0) {
        auto* const event = markers_.front().event;
        markers_.pop_front();
        if (spare_events_.size() < max_spare_events) {
            spare_events_.push_back(event);
        } else {
            ACCEL_TRY(driver_.destroy(event));
        }
    }
    if (spare_events_.empty()) {
        ACCEL_TRY(auto* event, driver_.create_event(false));
        spare_events_.push_back(event);
    }
    const Position covered = submitted();
    ACCEL_TRY(driver_.record(spare_events_.back(), stream_));
    markers_.push_back({spare_events_.back(), covered});
    spare_events_.pop_back();
    return &markers_.back();
}

Result<> Timeline::poll_markers() {
    auto marker = std::ranges::upper_bound(markers_, reached(), {}, &Marker::position);
    for (; marker != markers_.end(); ++marker) {
        ACCEL_TRY(const bool is_done, driver_.is_done(marker->event));
        if (!is_done) {
            break;
        }
        note_reached(marker->position);
    }
    return success();
}

Result<> Timeline::mark() {
    const std::lock_guard lock(markers_lock_);
    ACCEL_TRY(poll_markers());
    ACCEL_TRY(marker_for(submitted()));
    return success();
}

Result<> Timeline::poll(Position position) {
    // Whoever holds the lock may be blocked in the driver.
    const std::unique_lock lock(markers_lock_, std::try_to_lock);
    const Position end = submitted();
    if (!lock || position > end) {
        return success();
    }
    ACCEL_TRY(poll_markers());
    if (has_reached(position) || (!markers_.empty() && markers_.back().position >= position)) {
        return success();
    }
    ACCEL_TRY(const bool is_idle, driver_.is_done(stream_));
    if (is_idle) {
        note_reached(end);
    }
    ACCEL_TRY(marker_for(position));
    return success();
}

Result<> Timeline::wait_until(Position position) {
    await_submission(position);
    if (has_reached(position)) {
        return gate_.check_not_lost();
    }
    std::unique_lock lock(markers_lock_);
    const Result<Marker*> found = marker_for(position);
    if (!found) {
        return note_waited(position, found.error());
    }
    Marker* const marker = found.value();
    if (marker == nullptr) {
        return gate_.check_not_lost();
    }
    const Marker copy = *marker;
    ++marker->waiters;
    lock.unlock();
    Result<> waited =
        note_waited(copy.position, without_throwing([&] { return driver_.wait(copy.event); }));
    lock.lock();
    --marker->waiters;
    return waited;
}

Result<Position> Timeline::hold_back(StreamHandle waiter, Position position) {
    await_submission(position);
    const std::lock_guard lock(markers_lock_);
    ACCEL_TRY(const Marker* marker, marker_for(position));
    if (marker == nullptr) {
        return position;
    }
    ACCEL_TRY(driver_.order_after(waiter, marker->event));
    return marker->position;
}

void Timeline::deliver(Position position) {
    if (is_delivered(position)) [[likely]] {
        return;
    }
    if (const auto output = reader()) {
        output->deliver(position);
    }
}

Result<> Timeline::finish(Position position) {
    Result<> waited = wait_until(position);
    if (has_reached(position)) {
        deliver(position);
    }
    return waited;
}

} // namespace accel::detail
