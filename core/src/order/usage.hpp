// Which unfinished work uses which part of one allocation.
#pragma once

#include "order/lineage.hpp"

#include <map>

namespace accel::detail {

/// The addresses from `begin` up to `end`. It is not empty.
struct AddressRange {
    std::uintptr_t begin;
    std::uintptr_t end;
};

/// Its allocation's device guards it: see Timelines::usage_lock.
class Usage {
public:
    /// Adds the work that an access must follow, but for that of `own`.
    void find_conflicts(AddressRange range, bool writes, const Timeline* own,
                        Points& conflicts) const;
    void find_lineage(AddressRange range, Lineage& lineage) const;
    /// Adds all work that uses any of it.
    void find_all(Points& work) const;

    void note_read(AddressRange range, Point work);
    /// The work follows all that conflicts with it, and so replaces it. A null `lineage` leaves the
    /// range's own as it is.
    void note_write(AddressRange range, Point work, const Lineage* lineage);
    /// Passes `source` on to what `work` has written, unless later work has written it since. A
    /// range that was written whole loses its own lineage.
    void note_written(AddressRange range, Point work, bool is_whole, const Lineage& source);

private:
    /// Addresses that have all been used alike.
    struct Segment {
        std::uintptr_t begin;
        Point writer{};
        /// Those since the writer.
        Points readers{};
        Lineage lineage{};

        void forget_ended();
    };

    template <class Visit>
    void visit(AddressRange range, const Visit& visit) const;
    template <class Change>
    void change(AddressRange range, const Change& change);
    void split_at(std::uintptr_t address);
    void join(AddressRange range);
    void sweep();

    /// Disjoint, by their ends. Addresses that no work uses need have none.
    std::map<std::uintptr_t, Segment> segments_;
    std::size_t sweep_size_ = 16;
};

} // namespace accel::detail
