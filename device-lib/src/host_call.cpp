// Queueing for a mailbox. HostFunction does the rest of a call.
#include "runtime.hpp"

#include <accel/host_function.hpp>

namespace accel::detail {

u64 open_call(Calls& calls) {
    require_stack_room();
    // A wave's tickets are consecutive, so it waits only on earlier waves, never on its own lanes.
    const Peers peers;
    const u64 first = peers.leads() ? atomic_add(calls.next_ticket, peers.count()) : 0;
    const u64 ticket = peers.from_leader(first) + peers.rank();
    for (;;) {
        const u64 ahead = ticket / mailbox_count -
                          atomic_load(calls.rounds[ticket % mailbox_count], guard_acquire);
        if (ahead == 0) {
            break;
        }
        target::pause(1000 * static_cast<u32>(ahead < 256 ? ahead : 256));
    }
#if ACCEL_DETAIL_GPU
    // The host function may read what this thread has written to pinned memory.
    fence<Scope::system>(Order::release);
#endif
    return ticket;
}

} // namespace accel::detail
