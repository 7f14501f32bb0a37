#include "events.hpp"

#include "../engine/page_table.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <vector>

namespace accel::testing::driver {
namespace {

/// Signals are numbered by their slot in a page, and other events from here on.
constexpr u32 first_other_event = 1 << 30;

// For a signal, the first word of its entry is the age at which the runtime last saw it, or zero.
// Older kernel headers have no name for that word.
u64 last_age(const kfd_event_data& entry) {
    u64 age = 0;
    std::memcpy(&age, &entry, sizeof age);
    return age;
}

void set_last_age(kfd_event_data& entry, u64 age) { std::memcpy(&entry, &age, sizeof age); }

} // namespace

Events::Event* Events::find(u32 id) {
    const auto found = events_.find(id);
    return found == events_.end() ? nullptr : &found->second;
}

void Events::fire(Event& event) {
    event.is_set = !event.resets_itself || event.waiters == 0;
    ++event.age;
    changed_.notify_all();
}

int Events::create(kfd_ioctl_create_event_args& request) {
    const std::lock_guard lock(mutex_);
    const bool is_signal = request.event_type == KFD_IOC_EVENT_SIGNAL;
    u32 id = is_signal ? 1 : first_other_event;
    for (auto taken = events_.find(id); taken != events_.end() && taken->first == id; ++taken) {
        ++id;
    }
    if (id == KFD_SIGNAL_EVENT_LIMIT) {
        return ENOSPC;
    }
    events_.emplace(id, Event{request.event_type, request.auto_reset != 0});
    request.event_id = request.event_trigger_data = request.event_slot_index = id;
    request.event_page_offset = is_signal ? engine::PageTable::page_bytes : 0;
    return 0;
}

int Events::destroy(u32 id) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    return events_.erase(id) != 0 ? 0 : EINVAL;
}

int Events::set(u32 id) {
    const std::lock_guard lock(mutex_);
    Event* event = find(id);
    if (event == nullptr) {
        return EINVAL;
    }
    fire(*event);
    return 0;
}

int Events::reset(u32 id) {
    const std::lock_guard lock(mutex_);
    Event* event = find(id);
    if (event == nullptr) {
        return EINVAL;
    }
    event->is_set = false;
    return 0;
}

int Events::wait(kfd_ioctl_wait_events_args& request) {
    const std::span entries(reinterpret_cast<kfd_event_data*>(request.events_ptr),
                            request.num_events);
    std::unique_lock lock(mutex_);
    if (!std::ranges::all_of(entries, [&](auto& entry) { return find(entry.event_id); })) {
        return EINVAL;
    }
    // An event has fired once its age differs from the one noted here.
    std::vector<u64> ages;
    for (const kfd_event_data& entry : entries) {
        Event& event = *find(entry.event_id);
        const bool tracks_age = event.type == KFD_IOC_EVENT_SIGNAL && last_age(entry) != 0;
        ages.push_back(event.is_set ? 0 : tracks_age ? last_age(entry) : event.age);
        event.is_set = event.is_set && !event.resets_itself;
        ++event.waiters;
    }
    const bool has_fired = changed_.wait_for(lock, std::chrono::milliseconds(request.timeout), [&] {
        std::size_t fired = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const Event* event = find(entries[i].event_id);
            fired += event == nullptr || event->age != ages[i] ? 1 : 0;
        }
        return request.wait_for_all != 0 ? fired == entries.size() : fired > 0;
    });
    request.wait_result = has_fired ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
    for (kfd_event_data& entry : entries) {
        Event* event = find(entry.event_id);
        if (event == nullptr) {
            continue;
        }
        --event->waiters;
        if (has_fired && event->type == KFD_IOC_EVENT_SIGNAL && last_age(entry) != 0) {
            set_last_age(entry, event->age);
        } else if (event->type == KFD_IOC_EVENT_MEMORY && faulting_page_) {
            entry.memory_exception_data = {};
            entry.memory_exception_data.failure.NotPresent = 1;
            entry.memory_exception_data.va = *faulting_page_;
            entry.memory_exception_data.gpu_id = gpu_id;
        }
    }
    return 0;
}

void Events::report_page_fault(u64 address) {
    const std::lock_guard lock(mutex_);
    faulting_page_ = address - address % engine::PageTable::page_bytes;
    for (auto& [id, event] : events_) {
        if (event.type == KFD_IOC_EVENT_MEMORY) {
            fire(event);
        }
    }
}

} // namespace accel::testing::driver
