// The C++ ABI's functions for initialising a function's static once. A panic does not unwind, so
// the standard library's own would stay locked after a panic in the initialiser.
#include "static_guard.hpp"

#include "../runtime.hpp"

#include <csignal>
#include <unistd.h>

namespace accel::detail {

/// The eight zeroed bytes that the compiler sets aside for each static.
struct StaticGuard {
    /// The compiler's code tests the first byte, which is 1 once the static is ready. While the
    /// initialiser runs, the other three hold the worker's thread id, which has at most 22 bits.
    u32 state;
    /// The distance, in bytes, to the guard that the same thread took before this one, or 0.
    std::int32_t outer;
};

__thread StaticGuard* held_guards;

namespace {

static_assert(std::endian::native == std::endian::little);
constexpr u32 guard_free = 0;
constexpr u32 guard_ready = 1;
constexpr u32 owner_shift = 8;

std::intptr_t address_of(const StaticGuard* guard) {
    return reinterpret_cast<std::intptr_t>(guard);
}

void unlock_innermost(u32 state) {
    StaticGuard* const guard = held_guards;
    held_guards = guard->outer == 0
                      ? nullptr
                      : reinterpret_cast<StaticGuard*>(address_of(guard) + guard->outer);
    atomic_store(guard->state, state, Order::release);
}

/// A forked child inherits the guards that its parent's workers held, but not the workers.
bool is_in_this_process(u32 worker) { return tgkill(getpid(), static_cast<pid_t>(worker), 0) == 0; }

} // namespace

void abandon_held_guards() {
    while (held_guards != nullptr) {
        unlock_innermost(guard_free);
    }
}

extern "C" {

/// Returns 1 if the caller is to run the initialiser.
int __cxa_guard_acquire(StaticGuard* guard) {
    require_stack_room();
    const auto self = static_cast<u32>(gettid());
    for (;;) {
        u32 state = atomic_load(guard->state, Order::acquire);
        if (state == guard_ready) {
            return 0;
        }
        const u32 owner = state >> owner_shift;
        if (owner == self) {
            // The owner is this thread, or one of its block that cannot run while this one waits.
            fail_with(Fault::static_cycle, nowhere);
        }
        if (state != guard_free && is_in_this_process(owner)) {
            target::pause(20'000);
        } else if (atomic_compare_exchange(guard->state, state, self << owner_shift,
                                           Order::acquire)) {
            guard->outer = static_cast<std::int32_t>(
                held_guards != nullptr ? address_of(held_guards) - address_of(guard) : 0);
            held_guards = guard;
            return 1;
        }
    }
}

void __cxa_guard_release(StaticGuard* /*guard*/) noexcept { unlock_innermost(guard_ready); }
void __cxa_guard_abort(StaticGuard* /*guard*/) noexcept { unlock_innermost(guard_free); }

} // extern "C"

} // namespace accel::detail
