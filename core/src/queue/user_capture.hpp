// Work that goes into a graph which the user is capturing from a borrowed stream.
//
// The user replays that graph at any time, on any stream, and accel sees none of it. So the work is
// not ordered against accel's, and what it needs stays until the device closes.
#pragma once

#include "queue/work.hpp"

#include <set>

namespace accel::detail {

/// The services and the memory of all such work on a device. Any thread may use it.
class UserCaptures {
public:
    explicit UserCaptures(const DeviceQueues& device) : device_(device) {}

    Result<> submit(StreamHandle stream, const Needs& needs, const Command& command);
    /// Delivers the text of the replays so far, and returns their first failure.
    Result<> collect();
    [[nodiscard]] bool has_failure() const { return is_used_ && services_->has_failure(); }
    /// Lets go of the memory, which keeps the device open. Its graphs must not run again.
    void release_memory();

private:
    const DeviceQueues& device_;
    std::atomic<bool> is_used_ = false;

    std::mutex mutex_;
    /// It numbers the launches and holds their failures. No position is ever reached, so their
    /// services never stop watching.
    Timeline timeline_{device_.memory.gate, device_.driver, 0};
    std::shared_ptr<Services> services_;
    std::set<std::shared_ptr<Allocation>> kept_;
};

/// A borrowed stream, for one call while the user captures it.
class CapturedStream final : public Target {
public:
    CapturedStream(const DeviceQueues& device, UserCaptures& captures, StreamHandle stream)
        : Target(device), captures_(captures), stream_(stream) {}

    Result<> submit(const Needs& needs, const Command& command) override {
        return captures_.submit(stream_, needs, command);
    }
    Result<Queue*> queue(std::string_view action) override;

private:
    UserCaptures& captures_;
    StreamHandle stream_;
};

} // namespace accel::detail
