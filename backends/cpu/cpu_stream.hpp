// The CPU's streams and events.
#pragma once

#include <accel/result.hpp>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace accel::detail {

/// Runs tasks in order on a thread of its own, which starts with the first.
class CpuStream {
public:
    /// It cannot fail: a kernel's failure goes into its fault record.
    using Task = std::function<void()>;

    CpuStream();
    CpuStream(const CpuStream&) = delete;
    CpuStream& operator=(const CpuStream&) = delete;
    /// Never waits for a task: what is queued still runs. A task may destroy its own stream.
    ~CpuStream();

    Result<> enqueue(Task task);
    /// Waits for the tasks queued so far.
    void wait();
    [[nodiscard]] bool is_done() const;

private:
    struct Queue;

    std::shared_ptr<Queue> queue_;
    std::thread thread_;
};

class CpuEvent {
public:
    /// Becomes ready, with the time, when a stream reaches the point at which it was recorded.
    using Mark = std::shared_future<std::chrono::steady_clock::time_point>;

    /// An event that was never recorded counts as reached.
    CpuEvent();

    Result<> record(CpuStream& stream);
    /// That of the latest record.
    [[nodiscard]] Mark mark() const;

private:
    mutable std::mutex mutex_;
    Mark mark_;
};

} // namespace accel::detail
