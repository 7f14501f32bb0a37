// Which kernels some data derives from.
//
// A failure becomes known only after the work that depends on it has been enqueued. So each written
// range carries its lineage, and a call that hands data to the host looks there for failures.
#pragma once

#include "order/points.hpp"

namespace accel::detail {

/// Work that may have failed, or whose text may not have arrived. Its owner guards it.
class Lineage {
public:
    /// Makes it that one piece of work.
    void assign(Point work) {
        entries_.clear();
        entries_.push_back({work.timeline, work.position, 1});
    }
    /// Leaves out what can no longer matter.
    void add(const Lineage& other) {
        for (const Ancestors& ancestors : other.entries_) {
            if (!ancestors.is_settled()) {
                add(ancestors);
            }
        }
    }
    void forget_settled();
    void forget(const Timeline& timeline);
    [[nodiscard]] bool is_within(const Timeline& timeline) const {
        return entries_.empty() || (entries_.size() == 1 && entries_[0].timeline == &timeline);
    }

    /// For when all of the work has ended. Delivers its text, and returns its first failure that
    /// `reader` is to be told of.
    [[nodiscard]] Result<> take_failure(ThreadId reader) const;

    void clear() { entries_.clear(); }
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    bool operator==(const Lineage&) const = default;

private:
    /// The work on one timeline. The latest 64 positions are exact. Earlier ones are kept as a
    /// range, which bounds the size and can only add to the failures that are met.
    struct Ancestors {
        Timeline* timeline;
        Position newest;
        /// Bit n stands for the position `newest` - n.
        std::uint64_t recent;
        /// 0 if there are none.
        Position older_first = 0;
        Position older_last = 0;

        void merge(Ancestors other);
        void add_older(Position first, Position last);
        [[nodiscard]] bool includes(Position position) const;
        [[nodiscard]] bool is_settled() const {
            return timeline->has_reached(newest) && timeline->is_delivered(newest) &&
                   !timeline->failures().any();
        }
        bool operator==(const Ancestors&) const = default;
    };

    void add(const Ancestors& ancestors);

    std::vector<Ancestors> entries_;
};

} // namespace accel::detail
