#include "order/lineage.hpp"

#include <bit>

namespace accel::detail {

void Lineage::Ancestors::add_older(Position first, Position last) {
    older_first = older_first == 0 ? first : std::min(older_first, first);
    older_last = std::max(older_last, last);
}

void Lineage::Ancestors::merge(Ancestors other) {
    if (other.newest > newest) {
        std::swap(*this, other);
    }
    const Position gap = newest - other.newest;
    const std::uint64_t kept = gap < 64 ? other.recent << gap : 0;
    recent |= kept;
    if (const std::uint64_t lost = other.recent ^ (gap < 64 ? kept >> gap : 0); lost != 0) {
        add_older(other.newest - static_cast<Position>(63 - std::countl_zero(lost)),
                  other.newest - static_cast<Position>(std::countr_zero(lost)));
    }
    if (other.older_first != 0) {
        add_older(other.older_first, other.older_last);
    }
}

bool Lineage::Ancestors::includes(Position position) const {
    const Position age = newest - position;
    return age < 64 ? (recent >> age & 1) != 0 : older_first <= position && position <= older_last;
}

void Lineage::add(const Ancestors& ancestors) {
    const bool is_first = !entries_.empty() && entries_.front().timeline == ancestors.timeline;
    const auto place = is_first ? entries_.begin() : find_timeline(entries_, *ancestors.timeline);
    if (place != entries_.end() && place->timeline == ancestors.timeline) {
        place->merge(ancestors);
    } else {
        entries_.insert(place, ancestors);
    }
}

void Lineage::forget_settled() {
    std::erase_if(entries_, [](const Ancestors& ancestors) { return ancestors.is_settled(); });
}

void Lineage::forget(const Timeline& timeline) {
    std::erase_if(entries_,
                  [&](const Ancestors& ancestors) { return ancestors.timeline == &timeline; });
}

Result<> Lineage::take_failure(ThreadId reader) const {
    for (const Ancestors& ancestors : entries_) {
        ancestors.timeline->note_reached(ancestors.newest);
        ancestors.timeline->deliver(ancestors.newest);
    }
    for (const Ancestors& ancestors : entries_) {
        const Position first = ancestors.older_first != 0
                                   ? ancestors.older_first
                                   : ancestors.newest - std::min<Position>(ancestors.newest, 63);
        const auto includes = [&](Position position) { return ancestors.includes(position); };
        ACCEL_TRY(ancestors.timeline->failures().take({first, ancestors.newest, includes}, reader));
    }
    return success();
}

} // namespace accel::detail
