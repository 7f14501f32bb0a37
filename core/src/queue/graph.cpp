#include "queue/graph.hpp"

#include <set>
#include <tuple>

namespace accel::detail {

Result<> Recorder::submit(const Needs& needs, const Command& command) {
    auto kept = command.keep();
    const std::lock_guard lock(mutex_);
    if (is_closed_) {
        return fail(ErrorKind::invalid_argument,
                    "this stream only recorded a graph, and Graph::record has returned");
    }
    for (const BufferUse& use : needs.buffers) {
        if (use.bytes.owner != nullptr) {
            work_.owners.push_back(use.bytes.owner->shared_from_this());
            work_.buffers.push_back(use);
        }
    }
    work_.callables.insert(work_.callables.end(), needs.callables.begin(), needs.callables.end());
    work_.uses |= needs.uses;
    work_.may_stall |= needs.may_stall;
    work_.defies_capture |=
        needs.is_callback ||
        (needs.is_cooperative && !device_.memory.traits.captures_cooperative_launches);
    work_.has_fills |= needs.is_fill || (needs.uses & uses_heap) != 0;
    work_.commands.push_back(std::move(kept));
    return success();
}

Result<Queue*> Recorder::queue(std::string_view action) {
    return fail(ErrorKind::invalid_argument,
                "{} cannot be part of a graph, which records launches, fills, callbacks and copies "
                "between its device's buffers",
                action);
}

RecordedWork Recorder::close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    return std::exchange(work_, {});
}

RecordedGraph::RecordedGraph(const DeviceQueues& device, RecordedWork work)
    : device_(device), work_(std::move(work)) {
    std::set<std::tuple<void*, void*, std::size_t, Use>> seen;
    std::erase_if(work_.buffers, [&](const BufferUse& use) {
        return !seen.emplace(use.bytes.owner, use.bytes.address, use.bytes.size, use.use).second;
    });
}

RecordedGraph::~RecordedGraph() {
    for (const Instance& instance : instances_) {
        const auto [timeline, position] = instance.last_replay;
        device_.memory.gate.defer(insist([&] { return timeline->wait_until(position); }));
        device_.memory.gate.defer(device_.graphs->destroy_graph(instance.handle));
    }
}

Result<> RecordedGraph::replay(Queue& queue) {
    ACCEL_TRY(destroy_stale_instances());
    const Needs needs{work_.buffers, work_.uses, work_.callables, work_.may_stall};
    bool has_started = false;
    const CommandOf command(
        [&](const Placement& placement) { return issue(placement, has_started); });
    Result<> outcome = success();
    return device_.memory.pool.retrying([&] {
        // Commands that have been issued must not run twice.
        return has_started ? outcome : outcome = queue.submit(needs, command);
    });
}

Result<> RecordedGraph::issue(Placement placement, bool& has_started) {
    if (work_.uses != 0) {
        auto* const replay =
            reinterpret_cast<std::byte*>(placement.services->context()) + offsetof(Context, replay);
        const u32 number = std::exchange(placement.launch, 0);
        ACCEL_TRY(placement.driver.fill(placement.stream, replay, number, 4, 1));
    }
    GraphHandle graph = nullptr;
    if (suits_the_driver()) {
        ACCEL_TRY(graph, instance_for(placement));
    }
    if (graph == nullptr) {
        has_started = true;
        return issue_each(placement);
    }
    return device_.graphs->replay(placement.stream, graph);
}

bool RecordedGraph::suits_the_driver() const {
    return device_.graphs != nullptr && !work_.defies_capture && !work_.commands.empty() &&
           !(work_.has_fills && device_.memory.traits.fills_slowly_in_graphs);
}

Result<> RecordedGraph::issue_each(const Placement& placement) const {
    for (const auto& command : work_.commands) {
        ACCEL_TRY(command->issue(placement));
    }
    return success();
}

Result<GraphHandle> RecordedGraph::instance_for(const Placement& placement) {
    const std::lock_guard lock(mutex_);
    for (Instance& instance : instances_) {
        if (instance.last_replay.timeline == placement.point.timeline &&
            instance.services.lock() == placement.services) {
            instance.is_superseded = instance.heap_serial != placement.heap.serial;
            if (!instance.is_superseded) {
                instance.last_replay = placement.point;
                return instance.handle;
            }
        }
    }
    instances_.reserve(instances_.size() + 1);
    ACCEL_TRY(auto* handle, capture(placement));
    if (handle != nullptr) {
        instances_.push_back({placement.services, placement.heap.serial, handle, placement.point});
    }
    return handle;
}

/// On a stream of its own, since other threads may wait on or query the real one.
Result<GraphHandle> RecordedGraph::capture(Placement placement) const {
    ACCEL_TRY(placement.stream, device_.driver.create_stream(device_.memory.staging.priority()));
    auto graph = device_.graphs->capture(placement.stream, [&] { return issue_each(placement); });
    device_.memory.gate.defer(device_.driver.destroy(placement.stream));
    return graph;
}

Result<> RecordedGraph::destroy_stale_instances() {
    FirstError first;
    const std::lock_guard lock(mutex_);
    std::erase_if(instances_, [&](const Instance& instance) {
        const bool is_stale = instance.last_replay.has_ended() &&
                              (instance.is_superseded || instance.services.expired());
        if (is_stale) {
            first.note(device_.graphs->destroy_graph(instance.handle));
        }
        return is_stale;
    });
    return first.result();
}

} // namespace accel::detail
