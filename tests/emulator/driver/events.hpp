// The driver's events, on which the runtime's threads sleep until the GPU interrupts.
#pragma once

#include "model.hpp"

#include <linux/kfd_ioctl.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

namespace accel::testing::driver {

/// Any thread may call it. The functions that serve an ioctl return an errno, or zero.
class Events {
public:
    int create(kfd_ioctl_create_event_args& request);
    int destroy(u32 id);
    int set(u32 id);
    int reset(u32 id);
    int wait(kfd_ioctl_wait_events_args& request);

    /// Tells the runtime that the GPU used an address that is not mapped.
    void report_page_fault(u64 address);

private:
    struct Event {
        u32 type;
        bool resets_itself;
        bool is_set = false;
        /// Counts the times that it was set, so that a waiter misses none.
        u64 age = 1;
        int waiters = 0;
    };

    Event* find(u32 id);
    void fire(Event& event);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::map<u32, Event> events_;
    std::optional<u64> faulting_page_;
};

} // namespace accel::testing::driver
