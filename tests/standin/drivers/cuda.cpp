// The entry points that every libcuda has, apart from its compiler's. cuda.h adds the suffixes.
#include "cuda.hpp"

using namespace accel::standin;
using accel::detail::Direction;

namespace {

/// Only the addresses matter: each is a device's primary context.
std::array<char, max_devices> contexts;

CUcontext context_of(int device) {
    return device < 0 ? nullptr
                      : reinterpret_cast<CUcontext>(&contexts.at(static_cast<size_t>(device)));
}

int device_of(CUcontext context) {
    for (int device = -1; device < max_devices; ++device) {
        if (context == context_of(device)) {
            return device;
        }
    }
    violate("the context was never made");
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
CUdeviceptr number(void* address) { return reinterpret_cast<CUdeviceptr>(address); }

accel::detail::CopyRequest request_of(const CUDA_MEMCPY2D& rows) {
    const bool to_host = rows.dstMemoryType == CU_MEMORYTYPE_HOST;
    const bool from_host = rows.srcMemoryType == CU_MEMORYTYPE_HOST;
    Direction direction = Direction::on_device;
    if (rows.dstMemoryType == CU_MEMORYTYPE_UNIFIED || (to_host && from_host)) {
        direction = Direction::inferred;
    } else if (to_host || from_host) {
        direction = to_host ? Direction::to_host : Direction::to_device;
    }
    return {to_host ? rows.dstHost : pointer(rows.dstDevice),
            from_host ? rows.srcHost : pointer(rows.srcDevice),
            rows.WidthInBytes,
            direction,
            rows.Height,
            rows.dstPitch,
            rows.srcPitch};
}

int attribute_of(const Hardware& hardware, int device, CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return static_cast<int>(control().integrated >> device & 1);
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
        return 0;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return std::stoi(hardware.architecture.substr(3)) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return hardware.architecture.back() - '0';
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return hardware.compute_units;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return hardware.wave_size;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
        return max_block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
        return max_block_z();
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
        return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
        return max_grid_yz();
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return max_shared_bytes();
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return 2 * max_block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
        return control().max_pitch;
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:
        return 1;
    default:
        throw Refusal{invalid_value};
    }
}

unsigned attribute_of(std::optional<Memory> kind, CUpointer_attribute attribute) {
    if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED) {
        return kind == Memory::managed ? 1 : 0;
    }
    demand(attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "this attribute is not modelled");
    const bool is_host = kind == Memory::pinned || kind == Memory::registered;
    return kind ? static_cast<unsigned>(is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE) : 0;
}

} // namespace

Status cuGetErrorName(CUresult /*code*/, const char** name) {
    *name = "CUDA_ERROR_OF_THE_STAND_IN";
    return CUDA_SUCCESS;
}
Status cuGetErrorString(CUresult /*code*/, const char** text) {
    *text = "the stand-in refused";
    return CUDA_SUCCESS;
}

Status cuInit(unsigned /*flags*/) { STANDIN_CALL(machine.initialize()); }
Status cuDriverGetVersion(int* version) { STANDIN_CALL(*version = personality.version); }
Status cuDeviceGetCount(int* count) { STANDIN_CALL(*count = machine.device_count()); }
Status cuDeviceGet(CUdevice* device, int ordinal) {
    STANDIN_CALL((void)machine.hardware(ordinal); *device = ordinal);
}
Status cuDeviceGetName(char* name, int capacity, CUdevice device) {
    STANDIN_CALL(copy_name(name, capacity, machine.hardware(device).name));
}
Status cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    STANDIN_CALL((void)machine.hardware(device); *bytes = machine.total_memory());
}
Status cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    STANDIN_CALL(*value = attribute_of(machine.hardware(device), device, attribute));
}

Status cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    STANDIN_CALL(++machine.retained(device); *context = context_of(device));
}
Status cuDevicePrimaryCtxRelease(CUdevice device) {
    STANDIN_END(demand(machine.retained(device)-- > 0, "the context was released too often"));
}
Status cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
    STANDIN_CALL(*flags = 0; *active = machine.retained(device) > 0 ? 1 : 0);
}
Status cuCtxGetCurrent(CUcontext* context) {
    STANDIN_CALL(*context = context_of(Machine::current()));
}
Status cuCtxSetCurrent(CUcontext context) { STANDIN_CALL(Machine::current() = device_of(context)); }
Status cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
    STANDIN_CALL(*can = machine.can_reach_peer(device, peer) ? 1 : 0);
}
Status cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
    STANDIN_CALL(machine.enable_peer(device_of(peer)));
}
Status cuCtxGetStreamPriorityRange(int* least, int* greatest) {
    STANDIN_CALL((void)machine.device(); *least = 0; *greatest = -5);
}
Status cuCtxSetLimit(CUlimit limit, size_t value) {
    STANDIN_CALL(demand(limit == CU_LIMIT_STACK_SIZE, "only the stack's limit is modelled");
                 machine.set_stack_size(value));
}
Status cuCtxGetLimit(size_t* value, CUlimit limit) {
    STANDIN_CALL(demand(limit == CU_LIMIT_STACK_SIZE, "only the stack's limit is modelled");
                 *value = machine.stack_size());
}

Status cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                              CUdeviceptr address) {
    STANDIN_CALL(for (unsigned i = 0; i < count; ++i) {
        *static_cast<unsigned*>(values[i]) =
            attribute_of(machine.kind_at(pointer(address)), attributes[i]);
    });
}
Status cuMemGetInfo(size_t* free, size_t* total) {
    STANDIN_CALL(*free = machine.free_memory(); *total = machine.total_memory());
}
Status cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    STANDIN_CALL(*address = number(machine.allocate(Memory::device, bytes)));
}
Status cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned /*flags*/) {
    STANDIN_CALL(*address = number(machine.allocate(Memory::managed, bytes)));
}
Status cuMemFree(CUdeviceptr address) {
    STANDIN_END(machine.release(pointer(address), {Memory::device, Memory::managed}));
}
Status cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
    constexpr unsigned needed = CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_PORTABLE;
    STANDIN_CALL(demand(flags == needed, "pinned memory must be mapped and portable");
                 *address = machine.allocate(Memory::pinned, bytes));
}
Status cuMemFreeHost(void* address) { STANDIN_END(machine.release(address, {Memory::pinned})); }
Status cuMemHostRegister(void* address, size_t bytes, unsigned /*flags*/) {
    STANDIN_CALL(machine.register_host(address, bytes));
}
Status cuMemHostUnregister(void* address) {
    STANDIN_END(machine.release(address, {Memory::registered}));
}
Status cuMemHostGetDevicePointer(CUdeviceptr* mapped, void* host, unsigned /*flags*/) {
    STANDIN_CALL(*mapped = number(machine.device_pointer(host)));
}

Status cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    STANDIN_CALL(machine.copy(stream, {pointer(to), pointer(from), bytes, Direction::inferred}));
}
Status cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    STANDIN_CALL(machine.copy(stream, {pointer(to), from, bytes, Direction::to_device}));
}
Status cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    STANDIN_CALL(machine.copy(stream, {to, pointer(from), bytes, Direction::to_host}));
}
Status cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    STANDIN_CALL(machine.copy(stream, {pointer(to), pointer(from), bytes, Direction::on_device}));
}
Status cuMemcpy2DAsync(const CUDA_MEMCPY2D* rows, CUstream stream) {
    STANDIN_CALL(machine.copy(stream, request_of(*rows)));
}
Status cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
    STANDIN_CALL(machine.fill(stream, pointer(to), value, 1, count));
}
Status cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
    STANDIN_CALL(machine.fill(stream, pointer(to), value, 2, count));
}
Status cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    STANDIN_CALL(machine.fill(stream, pointer(to), value, 4, count));
}

Status cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int /*priority*/) {
    STANDIN_CALL(give(stream, machine.create_stream(flags == CU_STREAM_NON_BLOCKING)));
}
Status cuStreamCreate(CUstream* stream, unsigned flags) {
    return cuStreamCreateWithPriority(stream, flags, 0);
}
Status cuStreamDestroy(CUstream stream) { STANDIN_END(machine.destroy_stream(stream)); }
Status cuStreamSynchronize(CUstream stream) { STANDIN_END(machine.finish_stream(stream, true)); }
Status cuStreamQuery(CUstream stream) { STANDIN_CALL(machine.finish_stream(stream, false)); }
Status cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
    STANDIN_CALL(machine.order_after(stream, event));
}
Status cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                           unsigned /*flags*/) {
    STANDIN_CALL(machine.call_back(
        stream, [=](Code code) { callback(stream, static_cast<Status>(code), data); }));
}
Status cuStreamGetCtx(CUstream stream, CUcontext* context) {
    STANDIN_CALL(*context = context_of(machine.device_of_stream(stream));
                 demand(*context != nullptr, "a stream was used after its end, or never made"));
}

Status cuEventCreate(CUevent* event, unsigned flags) {
    STANDIN_CALL(give(event, machine.create_event((flags & CU_EVENT_DISABLE_TIMING) == 0)));
}
Status cuEventDestroy(CUevent event) { STANDIN_END(machine.remove<Event>(event)); }
Status cuEventRecord(CUevent event, CUstream stream) {
    STANDIN_CALL(machine.record(event, stream));
}
Status cuEventSynchronize(CUevent event) { STANDIN_END(machine.finish_event(event, true)); }
Status cuEventQuery(CUevent event) { STANDIN_CALL(machine.finish_event(event, false)); }
// Only the first version, as in drivers before 12.8.
#undef cuEventElapsedTime
extern "C" Status cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    STANDIN_CALL(*milliseconds = machine.milliseconds_between(start, end));
}

Status cuModuleUnload(CUmodule module) { STANDIN_END(machine.unload(module)); }
Status cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
    STANDIN_CALL(give(function, machine.function(module, symbol)));
}
Status cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* symbol) {
    STANDIN_CALL(const auto region = machine.global(module, symbol);
                 *address = number(region.address); *bytes = region.bytes);
}
Status cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    STANDIN_CALL(machine.get<Function>(function);
                 *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? max_block_threads
                          : attribute == CU_FUNC_ATTRIBUTE_NUM_REGS            ? kernel_registers
                          : attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
                              ? control().frame_bytes.load()
                              : 0);
}
Status cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    STANDIN_CALL(demand(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                            value >= 0 && value <= max_shared_bytes(),
                        "the attribute is outside the limits");
                 machine.get<Function>(function)->max_dynamic_shared = static_cast<size_t>(value));
}
Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                   size_t shared_bytes) {
    STANDIN_CALL(*blocks = machine.blocks_per_compute_unit(function, threads, shared_bytes));
}
Status cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                        void** extra) {
    const Dispatch dispatch{{config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ},
                            config->sharedMemBytes,
                            config->numAttrs != 0 &&
                                config->attrs->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    STANDIN_CALL(machine.launch(config->hStream, function, dispatch, parameters, extra));
}
