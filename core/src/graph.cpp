// A graph is a list of commands. The first replay on a stream captures them into the driver's own
// graph, bound to that stream's services, so that text and errors keep their place in its order.
#include "stream_state.hpp"

#include <set>
#include <tuple>

namespace accel {
namespace detail {

Result<> Recording::add(const Needs& needs, Command command) {
    if (is_closed) {
        return fail(ErrorKind::invalid_argument,
                    "this stream only recorded a graph, and Graph::record has returned");
    }
    for (const BufferUse& use : needs.buffers) {
        if (use.bytes.owner != nullptr) {
            buffers.push_back(use);
            owners.push_back(use.bytes.owner->shared_from_this());
        }
    }
    callables.insert(callables.end(), needs.callables.begin(), needs.callables.end());
    uses |= needs.uses;
    commands.push_back(std::move(command));
    return success();
}

class GraphState {
public:
    GraphState(DeviceState& owner, Recording recording)
        : device(owner), recording_(std::move(recording)) {
        std::set<std::tuple<void*, void*, std::size_t, bool>> seen;
        std::erase_if(recording_.buffers, [&](const BufferUse& use) {
            return !seen.emplace(use.bytes.owner, use.bytes.address, use.bytes.size, use.writes)
                        .second;
        });
    }
    GraphState(const GraphState&) = delete;
    GraphState& operator=(const GraphState&) = delete;

    ~GraphState() {
        for (const Instance& instance : instances_) {
            device.defer(destroy(instance));
        }
    }

    Result<> replay(StreamState& stream) {
        ACCEL_TRY(stream.require_live("another graph"));
        if (&stream.device() != &device) {
            return fail(ErrorKind::invalid_argument, "the graph cannot run on a stream of {}",
                        stream.device().info().id);
        }
        ACCEL_TRY(destroy_stale_instances());
        const Needs needs{recording_.buffers, recording_.uses, recording_.callables};
        return stream.enqueue(needs, [&](Site site) -> Result<> {
            if (recording_.uses != 0) {
                auto* const replay =
                    reinterpret_cast<std::byte*>(site.context) + offsetof(Context, replay);
                ACCEL_TRY(
                    site.driver.fill(site.handle, replay, std::exchange(site.launch, 0), 4, 1));
            }
            ACCEL_TRY(auto* graph, instance_for(site));
            return graph != nullptr ? site.driver.replay(site.handle, graph) : issue(site);
        });
    }

    DeviceState& device;

private:
    struct Instance {
        std::shared_ptr<Timeline> timeline;
        std::uint64_t heap;
        GraphHandle handle;
        Position last_replay;
        bool is_superseded = false;
    };

    Result<> issue(const Site& site) const {
        for (const Command& command : recording_.commands) {
            ACCEL_TRY(command(site));
        }
        return success();
    }

    /// Null where the commands must be issued one by one.
    Result<GraphHandle> instance_for(const Site& site) {
        if (recording_.has_callbacks || recording_.commands.empty()) {
            return GraphHandle{};
        }
        const std::uint64_t heap = site.heap != nullptr ? site.heap->serial : 0;
        const std::lock_guard lock(mutex_);
        for (Instance& instance : instances_) {
            if (instance.timeline == site.stream.timeline()) {
                if (instance.heap == heap) {
                    instance.last_replay = site.position;
                    return instance.handle;
                }
                instance.is_superseded = true;
            }
        }
        ACCEL_TRY(auto* handle, capture(site));
        instances_.push_back({site.stream.timeline(), heap, handle, site.position});
        return handle;
    }

    /// On a stream of its own, since other threads may wait on or query the real one.
    Result<GraphHandle> capture(Site site) const {
        Driver& driver = site.driver;
        ACCEL_TRY(site.handle, driver.create_stream(0));
        auto graph = driver.capture(site.handle, [&]() -> Result<> {
            try {
                return issue(site);
            } catch (const std::bad_alloc&) {
                return Error(ErrorKind::out_of_memory, "the host is out of memory");
            }
        });
        const Result<> destroyed = driver.destroy(site.handle);
        if (graph && !destroyed) {
            if (graph.value() != nullptr) {
                device.defer(driver.destroy(graph.value()));
            }
            return destroyed.error();
        }
        return graph;
    }

    Result<> destroy(const Instance& instance) const {
        if (instance.handle == nullptr) {
            return success();
        }
        FirstError first;
        first.note(instance.timeline->wait_until(instance.last_replay));
        first.note(device.driver().destroy(instance.handle));
        return first.result();
    }

    Result<> destroy_stale_instances() {
        std::vector<Instance> stale;
        {
            const std::lock_guard lock(mutex_);
            std::erase_if(instances_, [&](const Instance& instance) {
                const bool is_stale = instance.timeline->has_reached(instance.last_replay) &&
                                      (instance.is_superseded || instance.timeline->is_closed());
                if (is_stale) {
                    stale.push_back(instance);
                }
                return is_stale;
            });
        }
        FirstError first;
        for (const Instance& instance : stale) {
            first.note(destroy(instance));
        }
        return first.result();
    }

    Recording recording_;
    std::mutex mutex_;
    std::vector<Instance> instances_;
};

} // namespace detail

using namespace detail;

Result<Graph> Graph::record(const Device& device, const Callable<Result<>(Stream&)>& body) {
    DeviceState& state = state_of(device);
    return state.call([&]() -> Result<Graph> {
        if (!body) {
            return fail(ErrorKind::invalid_argument, "the graph's body is null");
        }
        const auto recorder = state.share(std::make_unique<StreamState>(state));
        auto stream = Access::make<Stream>(recorder);
        const Result<> recorded = body(stream);
        Recording recording = std::exchange(*recorder->recording(), {});
        recorder->recording()->is_closed = true;
        ACCEL_TRY(recorded);
        return Graph(state.share(std::make_unique<GraphState>(state, std::move(recording))));
    });
}

Result<> Graph::run() const {
    DeviceState& device = state_->device;
    return device.call(
        [&] { return device.run([&](StreamState& stream) { return state_->replay(stream); }); });
}

Result<> Graph::launch(const Stream& stream) const {
    return state_->device.call([&] { return state_->replay(state_of(stream)); });
}

} // namespace accel
