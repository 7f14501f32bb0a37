#pragma once

#include "queue/queue.hpp"

#include <map>

namespace accel::detail {

/// Makes a device's queues, and keeps those that outlast their handles. Any thread may use it.
class Queues {
public:
    explicit Queues(const DeviceQueues& device) : device_(device) {}

    Result<std::unique_ptr<Queue>> create(Priority priority);
    Result<std::unique_ptr<Queue>> adopt(StreamHandle handle);
    /// The same queue each time for one handle.
    Result<std::shared_ptr<Queue>> borrow(StreamHandle handle);

    /// Calls `submit` with an idle queue that no other caller shares, and waits for it.
    Result<> run(FunctionRef<Result<>(Queue&)> submit);

    /// Ends the kept queues that are idle, with their threads and their pinned memory.
    void trim();

private:
    Result<std::unique_ptr<Queue>> make(Priority priority, Queue::Kind kind);
    Result<> check_native(StreamHandle handle, std::string_view action) const;

    const DeviceQueues& device_;
    /// Never held across a driver call.
    std::mutex mutex_;
    std::vector<std::unique_ptr<Queue>> idle_;
    std::map<StreamHandle, std::shared_ptr<Queue>> borrowed_;
};

} // namespace accel::detail
