// The model of who learns of a failure, and when.
#pragma once

#include "support.hpp"

#include <set>

namespace model {

/// The number that a failure carries in its message. No two failures have the same.
using Ticket = u32;
using Tickets = std::set<Ticket>;

/// Records each failure and each call that returned it, and ends the test when they break the rule
/// of docs/guarantees.md. Every thread uses it, under its own number.
///
/// A thread reports a call some time after the call has returned. So the ledger concludes that one
/// call came before another only if the first was reported before the second began.
class Ledger {
public:
    using Time = std::uint64_t;

    /// Each reading is later than all before it.
    Time now() { return ++clock_; }

    /// For a failure that `author` is about to enqueue.
    Ticket issue(u32 author);

    /// A call that began at `start` has returned the error. A future may repeat what is known.
    Ticket note_told(u32 thread, const Error& error, Time start, bool by_future);

    /// A call has succeeded although it depends on data that derives from these failures.
    void note_read(u32 thread, const Tickets& causes);

    bool author_knows(Ticket ticket);

    /// Call it when all threads have ended. Returns the number of failures.
    std::size_t close();

private:
    static constexpr Time never = UINT64_MAX;

    struct Entry {
        u32 author;
        std::set<u32> told{};
        /// Whether a thread other than the author has been told, other than by a future.
        bool told_bystander = false;
        /// The earliest start, and the earliest report, of a call that returned it.
        Time first_start = never;
        Time first_report = never;
        /// The earliest report of a successful read of data that derives from it.
        Time first_read = never;
    };

    std::atomic<Time> clock_ = 0;
    std::mutex mutex_;
    std::vector<Entry> entries_;
};

} // namespace model
