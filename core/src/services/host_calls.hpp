// The host's end of one stream's host calls.
#pragma once

#include "services/ring_reader.hpp"

#include <accel/detail/arguments.hpp>

#include <deque>
#include <unordered_map>

namespace accel::detail {

/// The stream's enqueuer adds callables, its serving thread answers, and waiters release them.
class HostCalls {
public:
    [[nodiscard]] bool is_open() const { return open_.load(std::memory_order_acquire); }
    /// Returns what kernels need, with `rounds` still to be zeroed. Call open() once they have it.
    Result<Calls> reserve(Pool& pool);
    void open() { open_.store(true, std::memory_order_release); }

    /// Keeps the callables until the stream has reached `position`.
    void add(std::span<const HostCallable> callables, Position position);
    /// Destroys those that no work after `position` needs.
    void release_until(Position position) noexcept;

    [[nodiscard]] bool has_request() const;
    /// Answers the next request if all of it has arrived. One thread at a time.
    void answer() noexcept;
    /// What the function last threw.
    std::string thrown_by(u64 number);

private:
    struct Entry {
        HostCallable callable;
        Position needed_until = 0;
        std::string thrown;
    };

    [[nodiscard]] Mailbox& mailbox(u64 ticket) const {
        return mailboxes_->as<Mailbox>()[ticket % mailbox_count];
    }
    HostCallable find(u32 number);
    void note_thrown(u32 number) noexcept;

    std::atomic<bool> open_ = false;
    std::atomic<u64> next_ticket_ = 0;
    PooledBlock mailboxes_;
    PooledBlock rounds_;

    std::mutex mutex_;
    std::unordered_map<u32, Entry> entries_;
    /// Each launch's use of a callable, in the stream's order. A graph's are used again.
    std::deque<std::pair<Position, u32>> uses_;
};

} // namespace accel::detail
