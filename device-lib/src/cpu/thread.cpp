// The CPU's primitives that need the block's scheduler.
#include <accel/detail/fault.hpp>

#include <ctime>
#include <sched.h>

namespace accel::detail::target {

__thread CpuThread cpu_thread;

u64 meet(Meeting meeting) {
    const CpuThread self = cpu_thread;
    const bool met = self.block->scheduler->meet(self.index, meeting);
    // The block's other threads have run on this worker meanwhile.
    cpu_thread = self;
    if (!met) {
        fail_with(meeting.kind == Meeting::Kind::barrier ? Fault::stuck_barrier : Fault::stuck_wave,
                  {meeting.file, meeting.line});
    }
    return meeting.result;
}

void* shared_array(const void* site, std::size_t bytes, std::size_t alignment, Place place) {
    void* const array = cpu_thread.block->scheduler->shared(site, bytes, alignment);
    if (array == nullptr) {
        fail_with(Fault::shared_exhausted, place, bytes, cpu_shared_bytes);
    }
    return array;
}

void end_thread() {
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
