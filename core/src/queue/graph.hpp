// A graph is a list of commands. The first replay on a stream captures them into the driver's own
// graph, bound to that stream's services, so that text and errors keep their place in its order.
#pragma once

#include "queue/queue.hpp"

namespace accel::detail {

/// The work of a graph, and all that it keeps alive.
struct RecordedWork {
    std::vector<std::unique_ptr<const Command>> commands;
    std::vector<BufferUse> buffers;
    std::vector<std::shared_ptr<Allocation>> owners;
    std::vector<HostCallable> callables;
    u32 uses = 0;
    bool may_stall = false;
    /// No graph of the driver can hold it.
    bool defies_capture = false;
    /// Emptying a heap is a fill too.
    bool has_fills = false;
};

/// What stands behind the stream that Graph::record passes to its body.
class Recorder final : public Target {
public:
    using Target::Target;

    Result<> submit(const Needs& needs, const Command& command) override;
    Result<Queue*> queue(std::string_view action) override;
    /// Later work is refused.
    RecordedWork close();

private:
    std::mutex mutex_;
    RecordedWork work_;
    bool is_closed_ = false;
};

/// Any thread may replay it. Its end waits for its replays.
class RecordedGraph {
public:
    RecordedGraph(const DeviceQueues& device, RecordedWork work);
    RecordedGraph(const RecordedGraph&) = delete;
    RecordedGraph& operator=(const RecordedGraph&) = delete;
    ~RecordedGraph();

    /// On a queue of its device.
    Result<> replay(Queue& queue);

private:
    /// The driver's graph for one stream and one heap.
    struct Instance {
        std::weak_ptr<Services> services;
        std::uint64_t heap_serial;
        GraphHandle handle;
        Point last_replay;
        bool is_superseded = false;
    };

    Result<> issue(Placement placement, bool& has_started);
    Result<> issue_each(const Placement& placement) const;
    [[nodiscard]] bool suits_the_driver() const;
    /// Null if the driver could not make one this time.
    Result<GraphHandle> instance_for(const Placement& placement);
    Result<GraphHandle> capture(Placement placement) const;
    Result<> destroy_stale_instances();

    const DeviceQueues& device_;
    RecordedWork work_;
    std::mutex mutex_;
    std::vector<Instance> instances_;
};

} // namespace accel::detail
