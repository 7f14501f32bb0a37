// Points in a stream's work that the user holds: events and futures.
#pragma once

#include "queue/queue.hpp"

namespace accel::detail {

/// It may outlive its queue. Any thread may use it.
class QueueEvent {
public:
    static Result<std::unique_ptr<QueueEvent>> record(Queue& queue);

    QueueEvent(const DeviceQueues& device, EventHandle handle) : device_(device), handle_(handle) {}
    QueueEvent(const QueueEvent&) = delete;
    QueueEvent& operator=(const QueueEvent&) = delete;
    ~QueueEvent();

    Result<> wait() const;
    Result<bool> is_done() const;
    /// These two take something of the same device.
    Result<double> seconds_since(const QueueEvent& start) const;
    Result<> hold_back(Queue& waiter) const;

private:
    const DeviceQueues& device_;
    const EventHandle handle_;
    Point point_;
};

/// The outcome of a queue's work since its last future or wait. The queue must outlive it. Any
/// thread may use it.
class QueueFuture {
public:
    static Result<std::unique_ptr<QueueFuture>> make(Queue& queue);

    explicit QueueFuture(Timeline& timeline) : timeline_(timeline) {}
    QueueFuture(const QueueFuture&) = delete;
    QueueFuture& operator=(const QueueFuture&) = delete;
    ~QueueFuture();

    Result<> get();
    Result<bool> is_ready();

private:
    Timeline& timeline_;
    Failures::Coverage coverage_;
    Lineage inherited_;

    std::mutex mutex_;
    std::optional<Result<>> outcome_;
};

} // namespace accel::detail
