// The entry points that every release of libamdhip64 has.
#include "hip.hpp"

#include <cstring>

using namespace accel::standin;
using accel::detail::Direction;

void accel::standin::fill_properties(const Hardware& hardware, void* properties, std::size_t size,
                                     std::size_t architecture_offset) {
    auto* bytes = static_cast<char*>(std::memset(properties, 0, size));
    copy_name(bytes, 256, hardware.name);
    copy_name(bytes + architecture_offset, 256, hardware.architecture);
}

namespace {

Direction direction_of(hipMemcpyKind kind) {
    switch (kind) {
    case hipMemcpyHostToDevice:
        return Direction::to_device;
    case hipMemcpyDeviceToHost:
        return Direction::to_host;
    case hipMemcpyDeviceToDevice:
        return Direction::on_device;
    default:
        return Direction::inferred;
    }
}

void describe_pointer(std::optional<Memory> kind, void* address, hipPointerAttribute_t& found) {
    if (!kind && personality.version < 60'000'000) {
        throw Refusal{invalid_value};
    }
    found = {};
    found.devicePointer = kind ? address : nullptr;
    found.hostPointer = kind == Memory::pinned || kind == Memory::registered ? address : nullptr;
    found.isManaged = kind == Memory::managed ? 1 : 0;
}

int attribute_of(const Hardware& hardware, int device, hipDeviceAttribute_t attribute) {
    switch (attribute) {
    case hipDeviceAttributeIntegrated:
        return static_cast<int>(control().integrated >> device & 1);
    case hipDeviceAttributePageableMemoryAccess:
        return 0;
    case hipDeviceAttributeMultiprocessorCount:
        return hardware.compute_units;
    case hipDeviceAttributeWarpSize:
        return hardware.wave_size;
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
        return max_block_threads;
    case hipDeviceAttributeMaxBlockDimZ:
        return max_block_z();
    case hipDeviceAttributeMaxGridDimX:
        return INT32_MAX;
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ:
        return max_grid_yz();
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
        return max_shared_bytes();
    case hipDeviceAttributeMaxThreadsPerMultiProcessor:
        return 2 * max_block_threads;
    case hipDeviceAttributeMaxPitch:
        return control().max_pitch;
    case hipDeviceAttributeCooperativeLaunch:
    case hipDeviceAttributeManagedMemory:
        return 1;
    case hipDeviceAttributeCanMapHostMemory:
        return hardware.registers_host_memory ? 1 : 0;
    default:
        throw Refusal{invalid_value};
    }
}

std::size_t stated_memory(const Machine& machine) {
    return control().stated_memory != 0 ? control().stated_memory.load() : machine.total_memory();
}

void checked_copy(Machine& machine, hipStream_t stream, const accel::detail::CopyRequest& request) {
    demand(machine.kind_at(request.from) || machine.kind_at(request.to) != Memory::device,
           "RDNA 3 can lose a copy from pageable memory");
    machine.copy(stream, request);
}

void checked_fill(Machine& machine, hipStream_t stream, void* to, std::uint32_t value,
                  std::size_t unit, std::size_t count) {
    const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(to) % 8;
    demand(hip_version() >= 50'300'000 || misalignment == 0 || unit * count >= 8 - misalignment,
           "this release runs on past the end of a short fill");
    demand(hip_version() < 60'400'000 || hip_version() >= 70'100'000 ||
               !machine.is_capturing(stream),
           "this release may write garbage for a fill in a graph");
    machine.fill(stream, to, value, unit, count);
}

void checked_finish(Machine& machine, hipEvent_t event, bool block) {
    const auto stream = machine.get<Event>(event)->stream;
    demand(hip_version() < 60'000'000 || !stream || !stream->ended,
           "this release reads the event's stream, which has been destroyed");
    machine.finish_event(event, block);
}

} // namespace

// The header declares this name with the struct of its own release.
extern "C" Status old_properties(void* properties, int device) __asm__("hipGetDeviceProperties");

Status old_properties(void* properties, int device) {
    STANDIN_CALL(fill_properties(machine.hardware(device), properties, 792, 396));
}

const char* hipGetErrorName(hipError_t /*code*/) { return "hipErrorOfTheStandIn"; }
const char* hipGetErrorString(hipError_t /*code*/) { return "the stand-in refused"; }

Status hipGetLastError() { return static_cast<Status>(std::exchange(last_error, ok)); }

Status hipInit(unsigned /*flags*/) { STANDIN_CALL(machine.initialize()); }
Status hipRuntimeGetVersion(int* version) { STANDIN_CALL(*version = hip_version()); }
Status hipGetDeviceCount(int* count) { STANDIN_CALL(*count = machine.device_count()); }
Status hipGetDevice(int* device) { STANDIN_CALL(*device = Machine::current()); }
Status hipSetDevice(int device) {
    STANDIN_CALL((void)machine.hardware(device); Machine::current() = device);
}
Status hipDeviceGetName(char* name, int capacity, hipDevice_t device) {
    STANDIN_CALL(copy_name(name, capacity, machine.hardware(device).name));
}
Status hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
    STANDIN_CALL((void)machine.hardware(device); *bytes = stated_memory(machine));
}
Status hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    STANDIN_CALL(*value = attribute_of(machine.hardware(device), device, attribute));
}
Status hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
    STANDIN_CALL(*least = control().has_priorities ? 1 : 0; *greatest = -*least);
}

Status hipPointerGetAttributes(hipPointerAttribute_t* found, const void* address) {
    STANDIN_CALL(describe_pointer(machine.kind_at(address), const_cast<void*>(address), *found));
}
Status hipMemGetInfo(size_t* free, size_t* total) {
    STANDIN_CALL(*free = machine.free_memory(); *total = stated_memory(machine));
}
Status hipMalloc(void** address, size_t bytes) {
    STANDIN_CALL(*address = machine.allocate(Memory::device, bytes));
}
Status hipMallocManaged(void** address, size_t bytes, unsigned /*flags*/) {
    STANDIN_CALL(*address = machine.allocate(Memory::managed, bytes));
}
Status hipFree(void* address) {
    STANDIN_END(machine.release(address, {Memory::device, Memory::managed}));
}
Status hipHostMalloc(void** address, size_t bytes, unsigned flags) {
    constexpr unsigned needed = hipHostMallocMapped | hipHostMallocCoherent | hipHostMallocPortable;
    STANDIN_CALL(demand(flags == needed, "pinned memory must be mapped, coherent and portable");
                 *address = machine.allocate(Memory::pinned, bytes));
}
Status hipHostFree(void* address) { STANDIN_END(machine.release(address, {Memory::pinned})); }
Status hipHostRegister(void* address, size_t bytes, unsigned /*flags*/) {
    STANDIN_CALL(machine.register_host(address, bytes));
}
Status hipHostUnregister(void* address) {
    STANDIN_END(machine.release(address, {Memory::registered}));
}
Status hipHostGetDevicePointer(void** mapped, void* host, unsigned /*flags*/) {
    STANDIN_CALL(*mapped = machine.device_pointer(host));
}

Status hipDeviceCanAccessPeer(int* can, int device, int peer) {
    STANDIN_CALL(*can = machine.can_reach_peer(device, peer) ? 1 : 0);
}
Status hipDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    STANDIN_CALL(machine.enable_peer(peer));
}
Status hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                      hipStream_t stream) {
    STANDIN_CALL(checked_copy(machine, stream, {to, from, bytes, direction_of(kind)}));
}
Status hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                        size_t width, size_t rows, hipMemcpyKind kind, hipStream_t stream) {
    STANDIN_CALL(checked_copy(machine, stream,
                              {to, from, width, direction_of(kind), rows, to_pitch, from_pitch}));
}
Status hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream) {
    STANDIN_CALL(checked_fill(machine, stream, to, value, 1, count));
}
Status hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                         hipStream_t stream) {
    STANDIN_CALL(checked_fill(machine, stream, to, value, 2, count));
}
Status hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
    STANDIN_CALL(checked_fill(machine, stream, to, static_cast<std::uint32_t>(value), 4, count));
}

Status hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int /*priority*/) {
    STANDIN_CALL(give(stream, machine.create_stream(flags == hipStreamNonBlocking)));
}
Status hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    return hipStreamCreateWithPriority(stream, flags, 0);
}
Status hipStreamDestroy(hipStream_t stream) { STANDIN_END(machine.destroy_stream(stream)); }
Status hipStreamSynchronize(hipStream_t stream) {
    STANDIN_END(machine.finish_stream(stream, true));
}
Status hipStreamQuery(hipStream_t stream) { STANDIN_CALL(machine.finish_stream(stream, false)); }
Status hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
    STANDIN_CALL(machine.order_after(stream, event));
}
Status hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                            unsigned /*flags*/) {
    STANDIN_CALL(machine.call_back(
        stream, [=](Code code) { callback(stream, static_cast<Status>(code), data); }));
}
int hipGetStreamDeviceId(hipStream_t stream) {
    int device = -1;
    Machine::enter(__func__, OnFailure::does_nothing,
                   [&](Machine& machine) { device = machine.device_of_stream(stream); });
    return device;
}

Status hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
    STANDIN_CALL(give(event, machine.create_event((flags & hipEventDisableTiming) == 0)));
}
Status hipEventDestroy(hipEvent_t event) { STANDIN_END(machine.remove<Event>(event)); }
Status hipEventRecord(hipEvent_t event, hipStream_t stream) {
    STANDIN_CALL(machine.record(event, stream));
}
Status hipEventSynchronize(hipEvent_t event) { STANDIN_END(checked_finish(machine, event, true)); }
Status hipEventQuery(hipEvent_t event) { STANDIN_CALL(checked_finish(machine, event, false)); }
Status hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
    STANDIN_CALL(*milliseconds = machine.milliseconds_between(start, end));
}

Status hipModuleLoadData(hipModule_t* module, const void* image) {
    STANDIN_CALL(give(module, machine.load(image)));
}
Status hipModuleUnload(hipModule_t module) { STANDIN_END(machine.unload(module)); }
Status hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* symbol) {
    STANDIN_CALL(give(function, machine.function(module, symbol)));
}
Status hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module,
                          const char* symbol) {
    STANDIN_CALL(const auto region = machine.global(module, symbol); *address = region.address;
                 *bytes = region.bytes);
}
Status hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
    STANDIN_CALL(machine.get<Function>(function);
                 *value = attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? max_block_threads
                          : attribute == HIP_FUNC_ATTRIBUTE_NUM_REGS            ? kernel_registers
                          : attribute == HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
                              ? control().frame_bytes.load()
                              : 0);
}
Status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                          int threads, size_t shared_bytes) {
    STANDIN_CALL(*blocks = machine.blocks_per_compute_unit(function, threads, shared_bytes));
}
Status hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                             unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, hipStream_t stream, void** parameters,
                             void** extra) {
    STANDIN_CALL(machine.launch(
        stream, function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
        parameters, extra));
}

Status hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    STANDIN_CALL(machine.begin_capture(stream, mode == hipStreamCaptureModeRelaxed));
}
Status hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
    STANDIN_END(give(graph, machine.end_capture(stream)));
}
Status hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
    STANDIN_CALL(*status = machine.is_capturing(stream) ? hipStreamCaptureStatusActive
                                                        : hipStreamCaptureStatusNone);
}
Status hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
    thread_local hipStreamCaptureMode own = hipStreamCaptureModeGlobal;
    STANDIN_CALL(std::swap(own, *mode));
}
Status hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                           hipGraphNode_t* /*failed_node*/, char* /*log*/, size_t /*log_size*/) {
    STANDIN_CALL(give(executable, machine.instantiate(graph)));
}
Status hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    STANDIN_CALL(machine.replay(executable, stream));
}
Status hipGraphExecDestroy(hipGraphExec_t executable) {
    STANDIN_END(machine.remove<Executable>(executable));
}
Status hipGraphDestroy(hipGraph_t graph) { STANDIN_END(machine.remove<Graph>(graph)); }
