// A CUDA 13.0 driver, with the entry points that accel treats as optional.
#include "cuda.hpp"

using namespace accel::standin;

const Personality accel::standin::personality{
    .vendor = Backend::cuda, .version = 13'000, .newest_image = 90};

Status cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    STANDIN_CALL(machine.begin_capture(stream, mode == CU_STREAM_CAPTURE_MODE_RELAXED));
}
Status cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    STANDIN_END(give(graph, machine.end_capture(stream)));
}
Status cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    STANDIN_CALL(*status = machine.is_capturing(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                        : CU_STREAM_CAPTURE_STATUS_NONE);
}
Status cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    thread_local CUstreamCaptureMode own = CU_STREAM_CAPTURE_MODE_GLOBAL;
    STANDIN_CALL(std::swap(own, *mode));
}
Status cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                   unsigned long long /*flags*/) {
    STANDIN_CALL(give(executable, machine.instantiate(graph)));
}
Status cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    STANDIN_CALL(machine.replay(executable, stream));
}
Status cuGraphExecDestroy(CUgraphExec executable) {
    STANDIN_END(machine.remove<Executable>(executable));
}
Status cuGraphDestroy(CUgraph graph) { STANDIN_END(machine.remove<Graph>(graph)); }

extern "C" Status cuProfilerStart() { STANDIN_CALL((void)machine.device()); }
extern "C" Status cuProfilerStop() { STANDIN_CALL((void)machine.device()); }
