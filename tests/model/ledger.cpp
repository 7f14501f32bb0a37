#include "ledger.hpp"

namespace model {
namespace {

void expect_of(Ticket ticket, bool condition, const char* otherwise) {
    if (!condition) {
        violation("failure " + std::to_string(ticket) + " " + otherwise);
    }
}

Ticket ticket_in(const Error& error) {
    constexpr std::string_view label = "ticket ";
    const std::size_t at = error.message().find(label);
    const bool is_failure = error.kind() == ErrorKind::panic || error.kind() == ErrorKind::callback;
    if (!is_failure || at == std::string::npos) {
        violation("a call failed: " + error.message());
    }
    return static_cast<Ticket>(std::stoul(error.message().substr(at + label.size())));
}

} // namespace

Ticket Ledger::issue(u32 author) {
    const std::lock_guard lock(mutex_);
    entries_.push_back({author});
    return static_cast<Ticket>(entries_.size() - 1);
}

Ticket Ledger::note_told(u32 thread, const Error& error, Time start, bool by_future) {
    const Ticket ticket = ticket_in(error);
    const std::lock_guard lock(mutex_);
    expect_of(ticket, ticket < entries_.size(), "was returned, but never caused");
    Entry& entry = entries_[ticket];
    const bool is_news = entry.told.insert(thread).second;
    if (!by_future) {
        expect_of(ticket, is_news, "was returned to one thread twice");
        if (thread != entry.author) {
            expect_of(ticket, !entry.told_bystander && start < entry.first_report,
                      "was returned to a thread that was neither the first nor its author");
            entry.told_bystander = true;
        }
    }
    entry.first_start = std::min(entry.first_start, start);
    entry.first_report = std::min(entry.first_report, now());
    return ticket;
}

void Ledger::note_read(u32 thread, const Tickets& causes) {
    const Time time = now();
    const std::lock_guard lock(mutex_);
    for (const Ticket ticket : causes) {
        Entry& entry = entries_[ticket];
        expect_of(ticket, thread != entry.author || entry.told.contains(thread),
                  "was not returned to its author, who read data that derives from it");
        entry.first_read = std::min(entry.first_read, time);
    }
}

bool Ledger::author_knows(Ticket ticket) {
    const std::lock_guard lock(mutex_);
    return entries_[ticket].told.contains(entries_[ticket].author);
}

std::size_t Ledger::close() {
    const std::lock_guard lock(mutex_);
    for (Ticket ticket = 0; const Entry& entry : entries_) {
        expect_of(ticket, entry.told.contains(entry.author), "never reached its author");
        expect_of(ticket, entry.first_start < entry.first_read,
                  "had been returned to nobody when data that derives from it was read");
        ++ticket;
    }
    return entries_.size();
}

} // namespace model
