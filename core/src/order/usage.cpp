#include "order/usage.hpp"

namespace accel::detail {

void Usage::Segment::forget_ended() {
    if (writer.has_ended()) {
        writer = {};
    }
    readers.forget_ended();
    lineage.forget_settled();
}

void Usage::visit_each(AddressRange range, FunctionRef<void(const Segment&)> visit) const {
    for (auto entry = segments_.upper_bound(range.begin);
         entry != segments_.end() && entry->second.begin < range.end; ++entry) {
        visit(entry->second);
        if (entry->first >= range.end) {
            break;
        }
    }
}

void Usage::change_each(AddressRange range, FunctionRef<void(Segment&)> change) {
    const auto same = segments_.empty() ? segments_.try_emplace(range.end, range.begin).first
                                        : segments_.find(range.end);
    if (same != segments_.end() && same->second.begin == range.begin) {
        recent_range_ = range;
        recent_ = &same->second;
        change(*recent_);
        return;
    }
    recent_range_ = {};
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
