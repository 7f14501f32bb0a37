#include "world.hpp"

namespace model {

Prediction Region::predicted() const {
    Prediction all;
    for (const Segment& segment : segments) {
        const Prediction& part = segment.predicted;
        all.values.insert(all.values.end(), part.values.begin(), part.values.end());
        all.causes.insert(part.causes.begin(), part.causes.end());
    }
    return all;
}

void Region::assign(const Values& values) const {
    const auto length = static_cast<std::ptrdiff_t>(values.size() / segments.size());
    for (auto next = values.begin(); Segment & segment : segments) {
        segment.predicted = {Values(next, next + length), {}};
        next += length;
    }
}

void Region::copy_from(const Region& source) const {
    for (std::size_t i = 0; i < segments.size(); ++i) {
        segments[i].predicted = source.segments[i].predicted;
    }
}

void Region::stir(u32 ingredient) const {
    for (Segment& segment : segments) {
        for (u32& value : segment.predicted.values) {
            value = stirred(value, ingredient);
        }
    }
}

void Region::blend_from(const Region& source) const {
    for (std::size_t i = 0; i < segments.size(); ++i) {
        const Prediction& from = source.segments[i].predicted;
        Prediction& to = segments[i].predicted;
        std::ranges::transform(to.values, from.values, to.values.begin(), stirred);
        to.causes.insert(from.causes.begin(), from.causes.end());
    }
}

void Region::spoil(Ticket ticket) const {
    for (std::size_t at = 0; Segment & segment : segments) {
        for (u32& value : segment.predicted.values) {
            value = at++ < view.size() / 2 ? stirred(value, ticket) : value;
        }
        segment.predicted.causes.insert(ticket);
    }
}

RegionLock::RegionLock(const Region& first, const Region& second) {
    // Every thread locks in the order of the addresses, so none can deadlock.
    std::set<std::mutex*> mutexes;
    for (const Region* region : {&first, &second}) {
        for (Segment& segment : region->segments) {
            mutexes.insert(&segment.mutex);
        }
    }
    for (std::mutex* mutex : mutexes) {
        locks_.emplace_back(*mutex);
    }
}

} // namespace model
