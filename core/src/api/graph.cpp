#include "queue/graph.hpp"
#include "api/handles.hpp"

namespace accel {
namespace detail {

struct GraphState {
    DeviceState& device;
    RecordedGraph graph;

    Result<> replay(Target& target) {
        if (&target.device() != &device.queue_parts) {
            return fail(ErrorKind::invalid_argument, "the graph cannot run on a stream of {}",
                        target.device().memory.info.id);
        }
        ACCEL_TRY(Queue * queue, target.queue("another graph"));
        return graph.replay(*queue);
    }
};

} // namespace detail

using namespace detail;

Result<Graph> Graph::record(const Device& device, const Callable<Result<>(Stream&)>& body) {
    std::shared_ptr<Recorder> recorder;
    ACCEL_TRY(const Stream stream, call(device, [&](DeviceState& state) -> Result<Stream> {
                  if (!body) {
                      return fail(ErrorKind::invalid_argument, "the graph's body is null");
                  }
                  recorder = std::make_shared<Recorder>(state.queue_parts);
                  return make_stream(state, recorder, nullptr);
              }));
    const auto record_body = [&] {
        // The body may keep its stream, or move from it.
        Stream given = stream;
        try {
            return body(given);
        } catch (...) {
            recorder->close();
            throw;
        }
    };
    // Outside the gate, which would take some of the body's exceptions for accel's own.
    const Result<> recorded = record_body();
    RecordedWork work = recorder->close();
    return call(stream.device(), [&](DeviceState& state) -> Result<Graph> {
        ACCEL_TRY(recorded);
        std::unique_ptr<GraphState> graph(
            new GraphState{state, {state.queue_parts, std::move(work)}});
        return Graph(state.gate.share(std::move(graph)));
    });
}

Result<> Graph::run() const {
    return call(state_.get(), "Graph", [](GraphState& state) {
        return state.device.queues.run([&](Target& target) { return state.replay(target); });
    });
}

Result<> Graph::launch(const Stream& stream) const {
    return call(state_.get(), "Graph", [&](GraphState& state) {
        return call(stream, [&](Target& target) { return state.replay(target); });
    });
}

} // namespace accel
