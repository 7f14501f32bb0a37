// The CPU's primitives that need the block's scheduler.
#include "static_guard.hpp"

#include <accel/detail/fault.hpp>

#include <ctime>
#include <sched.h>
#include <utility>

namespace accel::detail::target {

__thread CpuThread cpu_thread;

[[gnu::noinline]] CpuThread& this_thread() noexcept { return cpu_thread; }

u64 wait_at(Collective collective) {
    // The block's other threads run on this worker meanwhile, and use its thread-local variables.
    const CpuThread self = cpu_thread;
    StaticGuard* const guards = std::exchange(held_guards, nullptr);
    const Wakeup wakeup = self.block->scheduler->wait_at(self.index, collective);
    cpu_thread = self;
    held_guards = guards;
    if (wakeup == Wakeup::stuck) {
        const bool is_barrier = collective.kind == Collective::Kind::barrier;
        fail_with(is_barrier ? Fault::stuck_barrier : Fault::stuck_wave,
                  {collective.file, collective.line});
    }
    if (wakeup == Wakeup::cancelled) {
        end_thread();
    }
    return collective.result;
}

void* shared_array(std::size_t bytes, std::size_t alignment, SharedKey key, Place place) {
    void* const array = cpu_thread.block->scheduler->shared(key, bytes, alignment);
    if (array == nullptr) {
        fail_with(Fault::shared_exhausted, place, bytes, cpu_shared_bytes);
    }
    return array;
}

void end_thread() {
    // A thread that is ending must not fail again for lack of stack.
    set_stack_limit(0);
    abandon_held_guards();
    cpu_thread.block->scheduler->end_thread(cpu_thread.index);
    __builtin_unreachable();
}

void pause(u32 nanoseconds) {
    if (nanoseconds <= 1000) {
        sched_yield();
    } else {
        const timespec time{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
        nanosleep(&time, nullptr);
    }
}

} // namespace accel::detail::target
