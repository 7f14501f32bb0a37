#include "timeline.hpp"

#include <algorithm>

namespace accel::detail {
namespace {

/// Past this, a stream's uses of one allocation merge, which can only add waits.
constexpr std::size_t max_uses = 64;
constexpr std::size_t max_orderings = 16;

std::uint64_t next_id() {
    static std::atomic<std::uint64_t> last;
    return ++last;
}

bool has_ended(const Use& use) { return use.timeline->has_reached(use.position); }

} // namespace

Timeline::Timeline(std::shared_ptr<Driver> driver, StreamHandle handle, bool owns_handle)
    : id_(next_id()), owns_handle_(owns_handle), device_(driver.get()), shared_(!owns_handle),
      driver_(std::move(driver)), handle_(handle) {}

Position Timeline::advance() {
    const Position position = submitted_.load(std::memory_order_relaxed) + 1;
    submitted_.store(position, std::memory_order_release);
    return position;
}

void Timeline::poll() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && driver_) {
        if (const auto done = driver_->is_done(handle_); done && done.value()) {
            note_reached(submitted());
        }
    }
}

Result<> Timeline::wait_until(Position position) {
    std::unique_lock lock(mutex_);
    if (has_reached(position)) {
        return success();
    }
    // An event, since the stream itself may be destroyed during the wait.
    const auto driver = driver_;
    const Position covered = submitted();
    ACCEL_TRY(auto* event, driver->create_event(false));
    Result<> result = driver->record(event, handle_);
    lock.unlock();
    if (result) {
        result = driver->wait(event);
    }
    if (result) {
        note_reached(covered);
    }
    const Result<> destroyed = driver->destroy(event);
    return result ? destroyed : result;
}

Result<> Timeline::order_after(Timeline& other, Position position) {
    if (other.device_ != device_) {
        return other.wait_until(position);
    }
    {
        const std::lock_guard lock(mutex_);
        if (std::ranges::any_of(orderings_, [&](const Ordering& known) {
                return known.timeline == other.id_ && known.position >= position;
            })) {
            return success();
        }
    }
    {
        const std::lock_guard lock(other.mutex_);
        if (other.has_reached(position)) {
            return success();
        }
        Driver& driver = *other.driver_;
        if (other.marker_ == nullptr) {
            ACCEL_TRY(other.marker_, driver.create_event(false));
        }
        ACCEL_TRY(driver.record(other.marker_, other.handle_));
        ACCEL_TRY(driver.order_after(handle_, other.marker_));
        position = other.submitted();
    }
    note_ordered_after(other, position);
    return success();
}

void Timeline::note_ordered_after(const Timeline& other, Position position) {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find(orderings_, other.id_, &Ordering::timeline);
    if (known != orderings_.end()) {
        known->position = std::max(known->position, position);
        return;
    }
    if (orderings_.size() == max_orderings) {
        orderings_.erase(orderings_.begin());
    }
    orderings_.push_back({other.id_, position});
}

Position Timeline::end() {
    if (!shared_) {
        return submitted();
    }
    const std::lock_guard lock(mutex_);
    return advance();
}

Result<> Timeline::close() {
    const std::lock_guard lock(mutex_);
    note_reached(std::numeric_limits<Position>::max());
    const auto driver = std::move(driver_);
    const Result<> marker = marker_ != nullptr ? driver->destroy(marker_) : success();
    const Result<> stream = owns_handle_ ? driver->destroy(handle_) : success();
    return marker ? stream : marker;
}

void Usage::note(const std::shared_ptr<Timeline>& timeline, Position position, std::uintptr_t begin,
                 std::uintptr_t end, bool writes) {
    const std::lock_guard lock(mutex_);
    for (Use& use : uses_) {
        if (use.timeline == timeline && use.begin == begin && use.end == end &&
            use.writes == writes) {
            use.position = std::max(use.position, position);
            return;
        }
    }
    std::erase_if(uses_, has_ended);
    if (uses_.size() >= max_uses) {
        merge_by_stream();
    }
    uses_.push_back({timeline, position, begin, end, writes});
    const bool is_sole =
        std::ranges::all_of(uses_, [&](const Use& use) { return use.timeline == timeline; });
    sole_user_.store(is_sole ? timeline->id() : 0, std::memory_order_release);
}

void Usage::note(const std::shared_ptr<Timeline>& timeline, Position position) {
    const Use whole;
    note(timeline, position, whole.begin, whole.end, whole.writes);
}

void Usage::merge_by_stream() {
    std::vector<Use> merged;
    for (Use& use : uses_) {
        const auto same = std::ranges::find_if(merged, [&](const Use& other) {
            return other.timeline == use.timeline && other.writes == use.writes;
        });
        if (same == merged.end()) {
            merged.push_back(std::move(use));
        } else {
            same->position = std::max(same->position, use.position);
            same->begin = std::min(same->begin, use.begin);
            same->end = std::max(same->end, use.end);
        }
    }
    uses_ = std::move(merged);
}

void Usage::find_conflicts(const Timeline* own, std::uintptr_t begin, std::uintptr_t end,
                           bool writes, std::vector<Use>& conflicts) {
    if (own != nullptr && own->id() == sole_user_.load(std::memory_order_acquire)) {
        return;
    }
    const std::lock_guard lock(mutex_);
    for (const Use& use : uses_) {
        if (use.timeline.get() != own && (writes || use.writes) && use.begin < end &&
            begin < use.end && !has_ended(use)) {
            conflicts.push_back(use);
        }
    }
}

std::vector<Use> Usage::pending(const Timeline* own) {
    const Use whole;
    std::vector<Use> uses;
    find_conflicts(own, whole.begin, whole.end, whole.writes, uses);
    return uses;
}

Result<> wait_for(const std::vector<Use>& uses) {
    for (const Use& use : uses) {
        ACCEL_TRY(use.timeline->wait_until(use.position));
    }
    return success();
}

} // namespace accel::detail
