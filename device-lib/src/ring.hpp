// The writer's side of a Ring.
#pragma once

#include "runtime.hpp"

namespace accel::detail {

/// Returns a ticket once its slot is free.
[[gnu::always_inline]] inline u64 take_ticket(Ring& ring) {
    const u64 ticket = atomic_add(ring.next_ticket, 1);
    for (;;) {
        const u64 first_waiting = atomic_load(ring.known_read, guard_acquire) + ring.slot_count;
        if (ticket < first_waiting) {
            return ticket;
        }
        // Only the first in line crosses the bus. The others sleep longer the further back they
        // are.
        const u64 ahead = ticket - first_waiting;
        if (ahead == 0) {
            const u64 read = atomic_load<Scope::system>(*ring.read, guard_acquire);
            if (read + ring.slot_count > ticket) {
                atomic_max(ring.known_read, read, guard_release);
                return ticket;
            }
        }
        target::pause(2000 + 16 * static_cast<u32>(ahead < 4096 ? ahead : 4096));
    }
}

[[gnu::always_inline]] inline u64* slot_of(const Ring& ring, u64 ticket) {
    return ring.slots + (ticket & (ring.slot_count - 1)) * ring.slot_words;
}

[[gnu::always_inline]] inline void publish(u64& first_word, u64 ticket) {
    atomic_store<Scope::system>(first_word, ticket + 1, Order::release);
}

} // namespace accel::detail
