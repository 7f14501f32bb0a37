#include "queue/queues.hpp"

namespace accel::detail {

Result<std::unique_ptr<Queue>> Queues::make(Priority priority, Queue::Kind kind) {
    const DeviceMemory& memory = device_.memory;
    const int level = memory.staging.priority_for_user(static_cast<int>(priority));
    return memory.pool.retrying([&]() -> Result<std::unique_ptr<Queue>> {
        ACCEL_TRY(auto* handle, device_.driver.create_stream(level));
        try {
            return std::make_unique<Queue>(device_, handle, kind);
        } catch (const std::bad_alloc&) {
            memory.gate.defer(device_.driver.destroy(handle));
            throw;
        }
    });
}

Result<std::unique_ptr<Queue>> Queues::create(Priority priority) {
    return make(priority, Queue::Kind::created);
}

Result<> Queues::check_native(StreamHandle handle, std::string_view action) const {
    ACCEL_TRY(require(device_.interop != nullptr, action, device_.memory.info));
    return device_.interop->check_stream(handle);
}

Result<std::unique_ptr<Queue>> Queues::adopt(StreamHandle handle) {
    if (handle == nullptr && device_.interop != nullptr) {
        return fail(ErrorKind::invalid_argument,
                    "the null stream cannot be adopted: pass a stream that you created, or use "
                    "Device::borrow_stream");
    }
    ACCEL_TRY(check_native(handle, "adopting a stream"));
    return std::make_unique<Queue>(device_, handle, Queue::Kind::adopted);
}

Result<std::shared_ptr<Queue>> Queues::borrow(StreamHandle handle) {
    ACCEL_TRY(check_native(handle, "borrowing a stream"));
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Queue>& queue = borrowed_[handle];
    if (!queue) {
        queue = std::make_shared<Queue>(device_, handle, Queue::Kind::borrowed);
    }
    return queue;
}

Result<> Queues::run(FunctionRef<Result<>(Queue&)> submit) {
    std::unique_ptr<Queue> queue;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
        queue = std::move(idle_.back());
        idle_.pop_back();
    }
    if (!queue) {
        ACCEL_TRY(queue, make(Priority::normal, Queue::Kind::blocking));
    }
    const Result<> submitted = submit(*queue);
    // After a failure to submit, the failures of what did run are left for Device::wait.
    const Result<> waited = submitted ? queue->wait() : queue->finish();
    Timeline& timeline = *queue->timeline();
    // Work that could not be waited for may still use the caller's memory; its end waits again.
    if (timeline.has_reached(timeline.submitted()) && !timeline.failures().any()) {
        queue->forget_inherited();
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(queue));
    }
    return submitted ? waited : submitted;
}

void Queues::trim() {
    std::vector<std::shared_ptr<Queue>> ended;
    const std::lock_guard lock(mutex_);
    // One stays, since most programs make another blocking call.
    for (; idle_.size() > 1; idle_.pop_back()) {
        ended.push_back(std::move(idle_.back()));
    }
    std::erase_if(borrowed_, [&](const auto& entry) {
        const std::shared_ptr<Queue>& queue = entry.second;
        Timeline* const timeline = queue ? queue->timeline() : nullptr;
        const bool is_idle = queue.use_count() == 1 &&
                             timeline->has_reached(timeline->submitted()) &&
                             !timeline->failures().any();
        if (is_idle) {
            ended.push_back(queue);
        }
        return is_idle;
    });
}

} // namespace accel::detail
