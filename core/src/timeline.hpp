// Which work has ended, and which work uses which memory.
//
// A stream numbers its work from 1. Enqueuing costs no event: one is recorded only when another
// stream or the host really has to wait.
#pragma once

#include "backend.hpp"
#include "spin_lock.hpp"

#include <atomic>
#include <limits>
#include <mutex>

namespace accel::detail {

using Position = std::uint64_t;

inline void raise_to(std::atomic<Position>& mark, Position position) {
    Position known = mark.load(std::memory_order_relaxed);
    while (known < position && !mark.compare_exchange_weak(known, position)) {
    }
}

/// The progress of one native stream. It outlives the stream, in the uses that name it.
class Timeline {
public:
    Timeline(std::shared_ptr<Driver> driver, StreamHandle handle, bool owns_handle);

    [[nodiscard]] std::uint64_t id() const { return id_; }
    /// For the stream's owner, until it calls close().
    [[nodiscard]] StreamHandle handle() const { return handle_; }
    /// Held while work is enqueued, and so across driver calls.
    std::mutex& mutex() { return mutex_; }

    [[nodiscard]] Position submitted() const { return submitted_.load(std::memory_order_acquire); }
    /// With the mutex held, after the work has been enqueued.
    Position advance();

    /// As far as is known without asking the driver.
    [[nodiscard]] bool has_reached(Position position) const {
        return completed_.load(std::memory_order_acquire) >= position;
    }
    void note_reached(Position position) { raise_to(completed_, position); }
    /// Asks the driver, without waiting.
    void poll();
    /// Blocks the host. For anyone, even while the stream is being closed.
    Result<> wait_until(Position position);

    /// Makes this stream's later work wait for a position of another.
    Result<> order_after(Timeline& other, Position position);
    void note_ordered_after(const Timeline& other, Position position);

    /// Notes that the user may enqueue work that accel does not see.
    void share() { shared_ = true; }
    /// A position after all work so far, seen or not.
    Position end();

    /// Once the stream is idle.
    Result<> close();
    [[nodiscard]] bool is_closed() const {
        return has_reached(std::numeric_limits<Position>::max());
    }

private:
    struct Ordering {
        std::uint64_t timeline;
        Position position;
    };

    const std::uint64_t id_;
    const bool owns_handle_;
    const Driver* const device_;
    std::atomic<Position> submitted_ = 0;
    std::atomic<Position> completed_ = 0;
    std::atomic<bool> shared_ = false;

    std::mutex mutex_;
    std::shared_ptr<Driver> driver_;
    StreamHandle handle_;
    EventHandle marker_ = nullptr;
    std::vector<Ordering> orderings_;
};

struct Use {
    std::shared_ptr<Timeline> timeline;
    Position position = 0;
    std::uintptr_t begin = 0;
    std::uintptr_t end = std::numeric_limits<std::uintptr_t>::max();
    bool writes = true;
};

/// The unfinished work that uses one piece of memory.
class Usage {
public:
    void note(const std::shared_ptr<Timeline>& timeline, Position position, std::uintptr_t begin,
              std::uintptr_t end, bool writes);
    /// A use of all of it.
    void note(const std::shared_ptr<Timeline>& timeline, Position position);

    /// Appends the work of other streams than `own` that an access must follow.
    void find_conflicts(const Timeline* own, std::uintptr_t begin, std::uintptr_t end, bool writes,
                        std::vector<Use>& conflicts);
    /// All unfinished work, but for that of `own`.
    std::vector<Use> pending(const Timeline* own = nullptr);

private:
    void merge_by_stream();

    SpinLock mutex_;
    std::vector<Use> uses_;
    /// The id of the timeline of all the uses, or 0. That stream needs no lock to find no conflict.
    std::atomic<std::uint64_t> sole_user_ = 0;
};

/// Blocks the host until the work has ended.
Result<> wait_for(const std::vector<Use>& uses);

} // namespace accel::detail
