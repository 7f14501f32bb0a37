// A backend's part in replaying work. driver.hpp has the rules that all roles share.
#pragma once

#include "base/function_ref.hpp"
#include "hal/queues.hpp"

namespace accel::detail {

using GraphHandle = struct OpaqueGraph*;

class GraphDriver {
public:
    /// Makes a graph of the launches, copies and fills that `issue` enqueues, without restricting
    /// other threads. Null means that a call of the program's on another thread has spoilt it.
    virtual Result<GraphHandle> capture(StreamHandle stream, FunctionRef<Result<>()> issue) = 0;
    virtual Result<> replay(StreamHandle stream, GraphHandle graph) = 0;
    virtual Result<> destroy_graph(GraphHandle graph) = 0;

protected:
    ~GraphDriver() = default;
};

} // namespace accel::detail
