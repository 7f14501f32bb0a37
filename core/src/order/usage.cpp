#include "order/usage.hpp"

#include <limits>

namespace accel::detail {

void Usage::Segment::forget_ended() {
    if (writer.has_ended()) {
        writer = {};
    }
    readers.forget_ended();
    lineage.forget_settled();
}

template <class Visit>
void Usage::visit(AddressRange range, const Visit& visit) const {
    for (auto entry = segments_.upper_bound(range.begin);
         entry != segments_.end() && entry->second.begin < range.end; ++entry) {
        visit(entry->second);
        if (entry->first >= range.end) {
            break;
        }
    }
}

/// Makes segments that cover exactly the range, and changes each.
template <class Change>
void Usage::change(AddressRange range, const Change& change) {
    if (const auto same = segments_.find(range.end);
        same != segments_.end() && same->second.begin == range.begin) [[likely]] {
        change(same->second);
        return;
    }
    if (segments_.size() >= sweep_size_) {
        sweep();
    }
    split_at(range.begin);
    split_at(range.end);
    auto entry = segments_.upper_bound(range.begin);
    for (std::uintptr_t at = range.begin; at < range.end; at = entry++->first) {
        if (entry == segments_.end() || entry->second.begin > at) {
            const std::uintptr_t gap_end =
                entry == segments_.end() ? range.end : std::min(range.end, entry->second.begin);
            entry = segments_.emplace_hint(entry, gap_end, Segment{at});
        }
        change(entry->second);
    }
    join(range);
}

void Usage::split_at(std::uintptr_t address) {
    const auto entry = segments_.upper_bound(address);
    if (entry != segments_.end() && entry->second.begin < address) {
        segments_.emplace_hint(entry, address, entry->second);
        entry->second.begin = address;
    }
}

/// Joins the neighbours that are alike, among segments that cover exactly the range.
void Usage::join(AddressRange range) {
    auto entry = segments_.upper_bound(range.begin);
    entry->second.forget_ended();
    while (entry->first < range.end) {
        const auto previous = entry++;
        const Segment& left = previous->second;
        Segment& right = entry->second;
        right.forget_ended();
        if (left.writer == right.writer && left.readers == right.readers &&
            left.lineage == right.lineage) {
            right.begin = left.begin;
            segments_.erase(previous);
        }
    }
}

void Usage::sweep() {
    for (auto entry = segments_.begin(); entry != segments_.end();) {
        Segment& segment = entry->second;
        segment.forget_ended();
        const bool is_idle =
            segment.writer == Point{} && segment.readers.empty() && segment.lineage.empty();
        entry = is_idle ? segments_.erase(entry) : std::next(entry);
    }
    sweep_size_ = 2 * segments_.size() + 16;
}

void Usage::find_conflicts(AddressRange range, bool writes, const Timeline* own,
                           Points& conflicts) const {
    const auto consider = [&](Point work) {
        if (work.timeline != own && !work.has_ended()) {
            conflicts.add(work);
        }
    };
    visit(range, [&](const Segment& segment) {
        consider(segment.writer);
        if (writes) {
            std::ranges::for_each(segment.readers, consider);
        }
    });
}

void Usage::find_lineage(AddressRange range, Lineage& lineage) const {
    visit(range, [&](const Segment& segment) { lineage.add(segment.lineage); });
}

void Usage::find_all(Points& work) const {
    find_conflicts({0, std::numeric_limits<std::uintptr_t>::max()}, true, nullptr, work);
}

void Usage::note_read(AddressRange range, Point work) {
    change(range, [&](Segment& segment) { segment.readers.add(work); });
}

void Usage::note_write(AddressRange range, Point work, const Lineage* lineage) {
    change(range, [&](Segment& segment) {
        if (lineage != nullptr) {
            segment.lineage = *lineage;
        }
        segment.writer = work;
        segment.readers.clear();
    });
}

void Usage::note_written(AddressRange range, Point work, bool is_whole, const Lineage& source) {
    change(range, [&](Segment& segment) {
        if (segment.writer == work) {
            if (is_whole) {
                segment.lineage.clear();
            }
            segment.lineage.add(source);
        }
    });
}

} // namespace accel::detail
