#include "cpu_stream.hpp"

#include "base/errors.hpp"
#include "base/threads.hpp"

#include <condition_variable>
#include <deque>
#include <system_error>

namespace accel::detail {

/// Shared with the thread, which may outlive the stream.
struct CpuStream::Queue {
    std::mutex mutex;
    std::condition_variable has_work;
    std::condition_variable progressed;
    std::deque<Task> tasks;
    std::uint64_t queued = 0;
    std::uint64_t finished = 0;
    /// The least count of finished tasks that a waiter needs, so that none wakes for every task.
    std::uint64_t awaited = UINT64_MAX;
    bool closing = false;

    void serve() {
        std::unique_lock lock(mutex);
        for (;;) {
            has_work.wait(lock, [&] { return closing || !tasks.empty(); });
            if (tasks.empty()) {
                return;
            }
            Task task = std::move(tasks.front());
            tasks.pop_front();
            lock.unlock();
            task();
            task = nullptr;
            lock.lock();
            if (++finished >= awaited) {
                awaited = UINT64_MAX;
                progressed.notify_all();
            }
        }
    }
};

CpuStream::CpuStream() : queue_(std::make_shared<Queue>()) {}

CpuStream::~CpuStream() {
    if (!thread_.joinable()) {
        return;
    }
    std::unique_lock lock(queue_->mutex);
    queue_->closing = true;
    const bool is_idle = queue_->finished == queue_->queued;
    lock.unlock();
    queue_->has_work.notify_one();
    if (is_idle) {
        thread_.join();
    } else {
        thread_.detach();
    }
}

Result<> CpuStream::enqueue(Task task) {
    // Once the lock is released the task may run, and destroy this stream.
    const std::shared_ptr<Queue> queue = queue_;
    std::unique_lock lock(queue->mutex);
    if (!thread_.joinable()) {
        try {
            thread_ = start_thread("accel-stream", [queue] { queue->serve(); });
        } catch (const std::system_error& error) {
            return fail(ErrorKind::out_of_memory,
                        "cannot start a thread for a stream ({}): use fewer streams, or raise the "
                        "process's limit on threads",
                        error.what());
        }
    }
    queue->tasks.push_back(std::move(task));
    ++queue->queued;
    lock.unlock();
    queue->has_work.notify_one();
    return success();
}

void CpuStream::wait() {
    std::unique_lock lock(queue_->mutex);
    for (const std::uint64_t needed = queue_->queued; queue_->finished < needed;) {
        queue_->awaited = std::min(queue_->awaited, needed);
        queue_->progressed.wait(lock);
    }
}

bool CpuStream::is_done() const {
    const std::lock_guard lock(queue_->mutex);
    return queue_->finished == queue_->queued;
}

using Clock = std::chrono::steady_clock;

CpuEvent::CpuEvent() {
    std::promise<Clock::time_point> reached;
    reached.set_value(Clock::now());
    mark_ = reached.get_future();
}

Result<> CpuEvent::record(CpuStream& stream) {
    auto reached = std::make_shared<std::promise<Clock::time_point>>();
    Mark mark = reached->get_future();
    const std::lock_guard lock(mutex_);
    ACCEL_TRY(stream.enqueue([reached] { reached->set_value(Clock::now()); }));
    mark_ = std::move(mark);
    return success();
}

CpuEvent::Mark CpuEvent::mark() const {
    const std::lock_guard lock(mutex_);
    return mark_;
}

} // namespace accel::detail
