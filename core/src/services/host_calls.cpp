#include "services/host_calls.hpp"

#include "base/errors.hpp"

namespace accel::detail {

u32 next_host_function_number() noexcept {
    static std::atomic<u32> last;
    return ++last;
}

Result<Calls> HostCalls::reserve(Pool& pool) {
    ACCEL_TRY(mailboxes_, pool.take(MemoryKind::pinned, mailbox_count * sizeof(Mailbox)));
    ACCEL_TRY(rounds_, pool.take(MemoryKind::device, mailbox_count * sizeof(u64)));
    std::memset(mailboxes_->address, 0, mailbox_count * sizeof(Mailbox));
    return Calls{0, mailboxes_->as<Mailbox>(), rounds_->as<u64>()};
}

void HostCalls::add(std::span<const HostCallable> callables, Position position) {
    for (const HostCallable& callable : callables) {
        const std::lock_guard lock(mutex_);
        uses_.emplace_back(position, callable.number);
        Entry& entry = entries_[callable.number];
        entry.callable = callable;
        entry.needed_until = position;
    }
}

void HostCalls::release_until(Position position) noexcept {
    while (is_open()) {
        // It is destroyed after the lock is released, since that runs the user's code.
        HostCallable released;
        const std::lock_guard lock(mutex_);
        if (uses_.empty() || uses_.front().first > position) {
            return;
        }
        const auto entry = entries_.find(uses_.front().second);
        uses_.pop_front();
        if (entry != entries_.end() && entry->second.needed_until <= position) {
            released = std::move(entry->second.callable);
            entries_.erase(entry);
        }
    }
}

void HostCalls::note_thrown(u32 number) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        entries_.at(number).thrown = current_exception_text();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the launch still fails
    }
}

HostCallable HostCalls::find(u32 number) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(number);
    return entry != entries_.end() ? entry->second.callable : HostCallable{};
}

std::string HostCalls::thrown_by(u64 number) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(static_cast<u32>(number));
    return entry != entries_.end() ? entry->second.thrown : "it does not belong to this launch";
}

bool HostCalls::has_request() const {
    const u64 ticket = next_ticket_.load(std::memory_order_relaxed);
    return is_open() && load_acquire(mailbox(ticket).request[0]) >> 32 == call_tag(ticket);
}

void HostCalls::answer() noexcept {
    if (!has_request()) {
        return;
    }
    const u64 ticket = next_ticket_.load(std::memory_order_relaxed);
    Mailbox& box = mailbox(ticket);
    u32 tag = call_tag(ticket);
    HostCallable callable = find(static_cast<u32>(load_acquire(box.request[0])));

    alignas(max_call_bytes) u32 request[max_call_bytes / 4];
    alignas(max_call_bytes) u32 reply[max_call_bytes / 4] = {};
    for (u32 i = 0; i < callable.request_words; ++i) {
        const u64 word = load_acquire(box.request[1 + i]);
        if (word >> 32 != tag) {
            return;
        }
        request[i] = static_cast<u32>(word);
    }

    u32 reply_words = callable.reply_words;
    if (!callable.call) {
        tag |= call_failed_tag;
        reply_words = max_call_bytes / 4;
    } else {
        try {
            callable.call(request, reply);
        } catch (...) {
            tag |= call_failed_tag;
            note_thrown(callable.number);
        }
    }
    // Before the reply lets the kernel end, so that the wait for it finds no copy left.
    callable.call = nullptr;
    for (u32 i = 0; i < reply_words; ++i) {
        store_release(box.reply[i], u64{tag} << 32 | reply[i]);
    }
    next_ticket_.store(ticket + 1, std::memory_order_relaxed);
}

} // namespace accel::detail
