// Which unfinished work uses which part of one allocation.
#pragma once

#include "order/lineage.hpp"

#include <map>

namespace accel::detail {

/// The addresses from `begin` up to `end`. It is not empty.
struct AddressRange {
    std::uintptr_t begin;
    std::uintptr_t end;

    bool operator==(const AddressRange&) const = default;
};

/// Its allocation's device guards it: see Timelines::usage_lock.
class Usage {
public:
    /// Adds the work that an access must follow, but for that of `own`. Adds what the range derives
    /// from to `lineage`, unless that is null.
    void find(AddressRange range, bool writes, const Timeline* own, Points& conflicts,
              Lineage* lineage) const {
        visit(range, [writes, own, &conflicts, lineage](const Segment& segment) {
            const auto consider = [&](Point work) {
                if (work.timeline != own && !work.has_ended()) [[unlikely]] {
                    conflicts.add(work);
                }
            };
            consider(segment.writer);
            if (writes) {
                std::ranges::for_each(segment.readers, consider);
            }
            if (lineage != nullptr) {
                lineage->add(segment.lineage);
            }
        });
    }

    /// Adds all work that uses any of it.
    void find_all(Points& work) const {
        if (!segments_.empty()) {
            find({0, UINTPTR_MAX}, true, nullptr, work, nullptr);
        }
    }

    void note_read(AddressRange range, Point work) {
        change(range, [=](Segment& segment) { segment.readers.add(work); });
    }

    /// The work follows all that conflicts with it, and so replaces it. A null `lineage` leaves the
    /// range's own as it is.
    void note_write(AddressRange range, Point work, const Lineage* lineage) {
        change(range, [=](Segment& segment) {
            if (lineage != nullptr) {
                segment.lineage = *lineage;
            }
            segment.writer = work;
            segment.readers.clear();
        });
    }

    /// Passes `source` on to what `work` has written, unless later work has written it since. A
    /// range that was written whole loses its own lineage.
    void note_written(AddressRange range, Point work, bool is_whole, const Lineage& source);

private:
    /// Addresses that have all been used alike.
    struct Segment {
        explicit Segment(std::uintptr_t first) : begin(first) {}

        std::uintptr_t begin;
        Point writer;
        /// Those since the writer.
        Points readers;
        Lineage lineage;

        void forget_ended();
    };

    template <class Visit>
    [[gnu::always_inline]] void visit(AddressRange range, const Visit& visit) const {
        if (range == recent_range_) [[likely]] {
            visit(*recent_);
        } else {
            // A copy, so that the usual case can keep what it captures in registers.
            visit_each(range, Visit(visit));
        }
    }

    template <class Change>
    [[gnu::always_inline]] void change(AddressRange range, const Change& change) {
        if (range == recent_range_) [[likely]] {
            change(*recent_);
        } else {
            change_each(range, Change(change));
        }
    }

    void visit_each(AddressRange range, FunctionRef<void(const Segment&)> visit) const;
    /// Makes segments that cover exactly the range, and changes each.
    void change_each(AddressRange range, FunctionRef<void(Segment&)> change);
    void split_at(std::uintptr_t address);
    void join(AddressRange range);
    void sweep();

    /// Disjoint, by their ends. Addresses that no work uses need have none.
    std::map<std::uintptr_t, Segment> segments_;
    std::size_t sweep_size_ = 16;
    /// The segment that was last changed as a whole, since most work uses the same range as the
    /// last did. Without one the range is empty, and so equals no other.
    AddressRange recent_range_{};
    Segment* recent_ = nullptr;
};

} // namespace accel::detail
