#pragma once

#include "order/timeline.hpp"

#include <algorithm>
#include <vector>

namespace accel::detail {

/// One piece of work, or all work of its stream up to it.
struct Point {
    Timeline* timeline = nullptr;
    Position position = 0;

    /// A null point stands for no work.
    [[nodiscard]] bool has_ended() const {
        return timeline == nullptr || timeline->has_reached(position);
    }
    bool operator==(const Point&) const = default;
};

/// Where `timeline`'s entry is, or would be, among entries that are sorted by timeline.
template <class Entries>
auto find_timeline(Entries& entries, const Timeline& timeline) {
    return std::ranges::lower_bound(entries, timeline.index(), {},
                                    [](const auto& entry) { return entry.timeline->index(); });
}

/// Work that may not have ended: the latest point of each timeline. Its owner guards it.
class Points {
public:
    void add(Point point) {
        if (!points_.empty() && points_.front().timeline == point.timeline) [[likely]] {
            points_.front().position = std::max(points_.front().position, point.position);
        } else {
            add_anywhere(point);
        }
    }

    [[nodiscard]] bool covers(Point point) const {
        const auto place = find_timeline(points_, *point.timeline);
        return place != points_.end() && place->timeline == point.timeline &&
               place->position >= point.position;
    }

    void forget_ended() {
        std::erase_if(points_, [](const Point& point) { return point.has_ended(); });
    }

    /// Blocks the host until all of it has ended.
    [[nodiscard]] Result<> wait() const {
        FirstError first;
        for (const Point& point : points_) {
            first.note(point.timeline->wait_until(point.position));
        }
        return first.result();
    }

    /// Asks the driver about all of it.
    [[nodiscard]] Result<> poll() const {
        for (const Point& point : points_) {
            ACCEL_TRY(point.timeline->poll(point.position));
        }
        return success();
    }

    void clear() { points_.clear(); }
    [[nodiscard]] bool empty() const { return points_.empty(); }
    [[nodiscard]] std::vector<Point>::const_iterator begin() const { return points_.begin(); }
    [[nodiscard]] std::vector<Point>::const_iterator end() const { return points_.end(); }
    bool operator==(const Points&) const = default;

private:
    [[gnu::noinline]] void add_anywhere(Point point) {
        auto place = find_timeline(points_, *point.timeline);
        if (place != points_.end() && place->timeline == point.timeline) {
            place->position = std::max(place->position, point.position);
            return;
        }
        if (points_.size() == points_.capacity()) {
            // Only now and then, so that adding stays cheap among many streams.
            forget_ended();
            points_.reserve(2 * points_.size());
            place = find_timeline(points_, *point.timeline);
        }
        points_.insert(place, point);
    }

    std::vector<Point> points_;
};

} // namespace accel::detail
