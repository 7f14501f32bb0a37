#include "order/timelines.hpp"

namespace accel::detail {

/// `count` is how many of this kind there are. Giving them back then needs no memory.
Timeline& Timelines::make(std::vector<Timeline*>& spare, std::size_t count) {
    if (spare.capacity() <= count) {
        spare.reserve(2 * count + 1);
    }
    return all_.emplace_back(gate_, driver_, all_.size());
}

Timeline& Timelines::take_for_stream(Audience audience) {
    const std::lock_guard lock(mutex_);
    const auto spare = std::ranges::find_if(
        spare_for_streams_, [](Timeline* timeline) { return !timeline->failures().any(); });
    if (spare == spare_for_streams_.end()) {
        Timeline& timeline = make(spare_for_streams_, streams_.size());
        streams_.push_back({&timeline, audience});
        return timeline;
    }
    Timeline& timeline = **spare;
    spare_for_streams_.erase(spare);
    find_timeline(streams_, timeline)->audience = audience;
    return timeline;
}

void Timelines::give_back_from_stream(Timeline& timeline) noexcept {
    const std::lock_guard lock(mutex_);
    find_timeline(streams_, timeline)->audience = Audience::anyone;
    spare_for_streams_.push_back(&timeline);
}

Timeline& Timelines::take_for_host() {
    const std::lock_guard lock(mutex_);
    if (spare_for_host_.empty()) {
        return make(spare_for_host_, all_.size() - streams_.size());
    }
    Timeline& timeline = *spare_for_host_.back();
    spare_for_host_.pop_back();
    return timeline;
}

void Timelines::give_back_from_host(Timeline& timeline) noexcept {
    timeline.finish_on_host();
    const std::lock_guard lock(mutex_);
    spare_for_host_.push_back(&timeline);
}

std::vector<Timelines::Entry> Timelines::streams() {
    const std::lock_guard lock(mutex_);
    return streams_;
}

void Timelines::find_all_work(Points& work) {
    for (const Entry& stream : streams()) {
        if (const Point end{stream.timeline, stream.timeline->end()}; !end.has_ended()) {
            work.add(end);
        }
    }
}

Result<> Timelines::finish_all() {
    Points work;
    find_all_work(work);
    Result<> waited = work.wait();
    for (const Entry& stream : streams()) {
        stream.timeline->deliver(stream.timeline->reached());
    }
    return waited ? gate_.check_not_lost() : waited;
}

Result<> Timelines::wait() {
    ACCEL_TRY(finish_all());
    for (std::size_t i = 0;; ++i) {
        // Locked, so that a blocking call cannot take the timeline over meanwhile.
        const std::lock_guard lock(mutex_);
        if (i == streams_.size()) {
            return gate_.take_deferred();
        }
        if (const auto [timeline, audience] = streams_[i]; audience == Audience::anyone) {
            ACCEL_TRY(timeline->failures().take_through(timeline->reached()));
        }
    }
}

void Timelines::finish_all_by(std::chrono::steady_clock::time_point deadline) {
    Points work;
    find_all_work(work);
    for (Backoff backoff; !work.empty() && std::chrono::steady_clock::now() < deadline;) {
        if (!work.poll()) {
            break;
        }
        work.forget_ended();
        backoff.pause();
    }
    for (const Entry& stream : streams()) {
        stream.timeline->deliver(stream.timeline->reached());
    }
}

} // namespace accel::detail
