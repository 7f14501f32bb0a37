#include "memory/claims.hpp"

namespace accel::detail {
namespace {

bool is_tracked(const BufferUse& use) { return use.bytes.owner != nullptr && use.bytes.size != 0; }

AddressRange range_of(const BufferUse& use) {
    const auto begin = reinterpret_cast<std::uintptr_t>(use.bytes.address);
    return {begin, begin + use.bytes.size};
}

bool excludes_readers(const BufferUse& use) {
    return use.use != Use::read || (use.bytes.owner->is_module && use.bytes.address != nullptr);
}

/// One of the two uses of an access by the host.
class HostUse {
public:
    explicit HostUse(const BufferUse& use) : use_(use) {
        if (is_tracked(use)) {
            device_ = &use.bytes.owner->device();
        }
    }
    HostUse(const HostUse&) = delete;
    HostUse& operator=(const HostUse&) = delete;
    ~HostUse() {
        if (work_.timeline != nullptr) {
            device_->timelines.give_back_from_host(*work_.timeline);
        }
    }

    /// Null for plain memory.
    [[nodiscard]] SpinLock* lock() const {
        return device_ != nullptr ? &device_->timelines.usage_lock() : nullptr;
    }

    Result<> begin() {
        return on_device([&]() -> Result<> {
            Timeline& timeline = device_->timelines.take_for_host();
            work_ = {&timeline, timeline.submitted() + 1};
            return device_->gate.check_not_lost();
        });
    }

    /// With the lock. Returns whether there are any.
    bool find_conflicts() {
        if (device_ != nullptr) {
            found_.conflicts.clear();
            found_.lineage.clear();
            usage().find(range_of(use_), excludes_readers(use_), nullptr, found_.conflicts,
                         use_.use == Use::read ? &found_.lineage : nullptr);
        }
        return !found_.conflicts.empty();
    }

    /// With the lock.
    void record() {
        if (device_ == nullptr) {
            return;
        }
        if (excludes_readers(use_)) {
            usage().note_write(range_of(use_), work_, nullptr);
        } else {
            usage().note_read(range_of(use_), work_);
        }
    }

    Result<> wait() {
        return on_device([&] {
            Result<> waited = insist([&] { return found_.conflicts.wait(); });
            for (const Point& work : found_.conflicts) {
                work.timeline->deliver(std::min(work.position, work.timeline->reached()));
            }
            return waited;
        });
    }

    Result<> take_failure() {
        return on_device([&] { return found_.lineage.take_failure(this_thread_id()); });
    }

    /// A failure in `other`'s data that this thread has been told of may still be owed to its
    /// author.
    void note_done(const HostUse& other) {
        if (device_ != nullptr && use_.use != Use::read) {
            const Lineage none;
            const std::lock_guard guard(*lock());
            usage().note_written(range_of(use_), work_, use_.use == Use::overwrite,
                                 other.device_ == device_ ? other.found_.lineage : none);
        }
    }

private:
    [[nodiscard]] Usage& usage() const { return use_.bytes.owner->usage(); }

    template <class Body>
    Result<> on_device(const Body& body) const {
        return device_ != nullptr ? device_->gate.call(body) : success();
    }

    const BufferUse use_;
    const DeviceMemory* device_ = nullptr;
    Point work_;
    Dependencies found_;
};

/// Claims both at once, unless `only_if_free` and there are conflicts. Returns whether it did.
bool claim_for_host(HostUse& first, HostUse& second, bool only_if_free) {
    // Every thread takes two devices' locks in the same order.
    std::array locks{first.lock(), second.lock() != first.lock() ? second.lock() : nullptr};
    std::ranges::sort(locks);
    std::array<std::unique_lock<SpinLock>, 2> held;
    for (std::size_t i = 0; i < locks.size(); ++i) {
        if (locks.at(i) != nullptr) {
            held.at(i) = std::unique_lock(*locks.at(i));
        }
    }
    const bool first_conflicts = first.find_conflicts();
    if ((second.find_conflicts() || first_conflicts) && only_if_free) {
        return false;
    }
    first.record();
    second.record();
    return true;
}

} // namespace

void claim(Timelines& timelines, std::span<const BufferUse> uses, Point work, bool can_fail,
           Dependencies& found) {
    found.conflicts.clear();
    found.lineage.clear();
    if (uses.empty()) {
        return;
    }
    if (can_fail) {
        found.lineage.assign(work);
    }
    const std::lock_guard lock(timelines.usage_lock());
    for (const BufferUse& use : uses) {
        if (is_tracked(use)) {
            use.bytes.owner->usage().find(range_of(use), excludes_readers(use), work.timeline,
                                          found.conflicts,
                                          use.use != Use::overwrite ? &found.lineage : nullptr);
        }
    }
    for (const BufferUse& use : uses) {
        if (!is_tracked(use)) {
            continue;
        }
        Usage& usage = use.bytes.owner->usage();
        if (excludes_readers(use)) {
            usage.note_write(range_of(use), work, use.use != Use::read ? &found.lineage : nullptr);
        } else {
            usage.note_read(range_of(use), work);
        }
    }
}

Result<> access_on_host(BufferUse first, BufferUse second, FunctionRef<Result<>()> access) {
    std::array<HostUse, 2> uses{HostUse(first), HostUse(second)};
    const auto each = [&](Result<> (HostUse::*step)()) -> Result<> {
        FirstError outcome;
        for (HostUse& use : uses) {
            outcome.note((use.*step)());
        }
        return outcome.result();
    };
    ACCEL_TRY(each(&HostUse::begin));
    // A claim holds up other threads' conflicting launches, so the long wait comes before it. The
    // second attempt claims in any case, so that busy streams cannot starve the host.
    if (!claim_for_host(uses[0], uses[1], true)) {
        ACCEL_TRY(each(&HostUse::wait));
        claim_for_host(uses[0], uses[1], false);
        ACCEL_TRY(each(&HostUse::wait));
    }
    for (HostUse& use : uses) {
        ACCEL_TRY(use.take_failure());
    }
    ACCEL_TRY(access());
    uses[0].note_done(uses[1]);
    uses[1].note_done(uses[0]);
    return success();
}

} // namespace accel::detail
