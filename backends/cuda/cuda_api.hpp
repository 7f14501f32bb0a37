// The CUDA Driver API's entry points, and what its codes mean.
#pragma once

#include "vendor_api.hpp"

// A project that builds accel may define this for its own code. It would rename the stream calls.
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda.h>

#define ACCEL_CUDA_REQUIRED(X)                                                                     \
    X(init, cuInit, "")                                                                            \
    X(get_version, cuDriverGetVersion, "")                                                         \
    X(error_name, cuGetErrorName, "")                                                              \
    X(error_text, cuGetErrorString, "")                                                            \
    X(device_at, cuDeviceGet, "")                                                                  \
    X(device_count, cuDeviceGetCount, "")                                                          \
    X(device_name, cuDeviceGetName, "")                                                            \
    X(device_attribute, cuDeviceGetAttribute, "")                                                  \
    X(total_memory, cuDeviceTotalMem, "_v2")                                                       \
    X(retain_context, cuDevicePrimaryCtxRetain, "")                                                \
    X(release_context, cuDevicePrimaryCtxRelease, "_v2")                                           \
    X(context_state, cuDevicePrimaryCtxGetState, "")                                               \
    X(get_current, cuCtxGetCurrent, "")                                                            \
    X(set_current, cuCtxSetCurrent, "")                                                            \
    X(priority_range, cuCtxGetStreamPriorityRange, "")                                             \
    X(get_limit, cuCtxGetLimit, "")                                                                \
    X(set_limit, cuCtxSetLimit, "")                                                                \
    X(memory_info, cuMemGetInfo, "_v2")                                                            \
    X(allocate, cuMemAlloc, "_v2")                                                                 \
    X(allocate_managed, cuMemAllocManaged, "")                                                     \
    X(release, cuMemFree, "_v2")                                                                   \
    X(allocate_pinned, cuMemHostAlloc, "")                                                         \
    X(release_pinned, cuMemFreeHost, "")                                                           \
    X(register_host, cuMemHostRegister, "_v2")                                                     \
    X(unregister_host, cuMemHostUnregister, "")                                                    \
    X(mapped_address, cuMemHostGetDevicePointer, "_v2")                                            \
    X(pointer_attributes, cuPointerGetAttributes, "")                                              \
    X(copy, cuMemcpyAsync, "")                                                                     \
    X(copy_to_device, cuMemcpyHtoDAsync, "_v2")                                                    \
    X(copy_to_host, cuMemcpyDtoHAsync, "_v2")                                                      \
    X(copy_on_device, cuMemcpyDtoDAsync, "_v2")                                                    \
    X(copy_rows, cuMemcpy2DAsync, "_v2")                                                           \
    X(fill_8, cuMemsetD8Async, "")                                                                 \
    X(fill_16, cuMemsetD16Async, "")                                                               \
    X(fill_32, cuMemsetD32Async, "")                                                               \
    X(create_stream, cuStreamCreateWithPriority, "")                                               \
    X(destroy_stream, cuStreamDestroy, "_v2")                                                      \
    X(wait_stream, cuStreamSynchronize, "")                                                        \
    X(query_stream, cuStreamQuery, "")                                                             \
    X(order_after, cuStreamWaitEvent, "")                                                          \
    X(call_back, cuStreamAddCallback, "")                                                          \
    X(stream_context, cuStreamGetCtx, "")                                                          \
    X(create_event, cuEventCreate, "")                                                             \
    X(destroy_event, cuEventDestroy, "_v2")                                                        \
    X(record_event, cuEventRecord, "")                                                             \
    X(wait_event, cuEventSynchronize, "")                                                          \
    X(query_event, cuEventQuery, "")                                                               \
    X(elapsed_time, cuEventElapsedTime, "")                                                        \
    X(load_module, cuModuleLoadDataEx, "")                                                         \
    X(unload, cuModuleUnload, "")                                                                  \
    X(find_function, cuModuleGetFunction, "")                                                      \
    X(find_global, cuModuleGetGlobal, "_v2")                                                       \
    X(begin_link, cuLinkCreate, "_v2")                                                             \
    X(add_to_link, cuLinkAddData, "_v2")                                                           \
    X(complete_link, cuLinkComplete, "")                                                           \
    X(destroy_link, cuLinkDestroy, "")                                                             \
    X(function_attribute, cuFuncGetAttribute, "")                                                  \
    X(set_function_attribute, cuFuncSetAttribute, "")                                              \
    X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, "")                                  \
    X(can_reach_peer, cuDeviceCanAccessPeer, "")                                                   \
    X(enable_peer, cuCtxEnablePeerAccess, "")                                                      \
    X(create_array, cuArray3DCreate, "_v2")                                                        \
    X(destroy_array, cuArrayDestroy, "")                                                           \
    X(create_sampler, cuTexObjectCreate, "")                                                       \
    X(destroy_sampler, cuTexObjectDestroy, "")                                                     \
    X(create_surface, cuSurfObjectCreate, "")                                                      \
    X(destroy_surface, cuSurfObjectDestroy, "")                                                    \
    X(copy_box, cuMemcpy3DAsync, "_v2")                                                            \
    X(launch, cuLaunchKernelEx, "")

// Optional, as a group: without them core issues recorded work again.
#define ACCEL_CUDA_GRAPHS(X)                                                                       \
    X(begin_capture, cuStreamBeginCapture, "_v2")                                                  \
    X(end_capture, cuStreamEndCapture, "")                                                         \
    X(capture_status, cuStreamIsCapturing, "")                                                     \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, "")                                \
    X(instantiate, cuGraphInstantiateWithFlags, "")                                                \
    X(launch_graph, cuGraphLaunch, "")                                                             \
    X(destroy_executable, cuGraphExecDestroy, "")                                                  \
    X(destroy_graph, cuGraphDestroy, "")

namespace accel::detail::cuda {

/// Its version is the newest CUDA release that the driver supports.
struct Api : VendorApi<Api> {
    using Status = CUresult;
    using Context = CUcontext;
    using Pointer = CUdeviceptr;
    using Word = unsigned;
    using Stream = CUstream;
    using Event = CUevent;
    using Module = CUmodule;
    using Function = CUfunction;
    using Graph = CUgraph;
    using Executable = CUgraphExec;
    using CaptureStatus = CUstreamCaptureStatus;

    static constexpr auto not_ready = CUDA_ERROR_NOT_READY;
    static constexpr int peer_already_enabled = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    static constexpr unsigned pinned_flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    static constexpr unsigned register_flags =
        CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    static constexpr unsigned managed_flags = CU_MEM_ATTACH_GLOBAL;
    static constexpr unsigned non_blocking_flags = CU_STREAM_NON_BLOCKING;
    static constexpr unsigned untimed_flags = CU_EVENT_DISABLE_TIMING;
    static constexpr auto relaxed_capture = CU_STREAM_CAPTURE_MODE_RELAXED;
    static constexpr auto stack_size_limit = CU_LIMIT_STACK_SIZE;
    static constexpr auto max_threads_attribute = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    static constexpr auto registers_attribute = CU_FUNC_ATTRIBUTE_NUM_REGS;
    static constexpr auto shared_bytes_attribute = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
    static constexpr auto local_bytes_attribute = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;

    ACCEL_CUDA_REQUIRED(ACCEL_DECLARE_ENTRY)
    ACCEL_CUDA_GRAPHS(ACCEL_DECLARE_ENTRY)
    // Optional: it came with CUDA 12.4.
    EntryPoint<CUresult(CUfunction)> load_function{"cuFuncLoad"};
    // Optional. Their header, cudaProfiler.h, is a separate package.
    EntryPoint<CUresult()> start_profiler{"cuProfilerStart"};
    EntryPoint<CUresult()> stop_profiler{"cuProfilerStop"};

    /// Finds the entry points and calls none of them.
    static Result<Api> load();

    [[nodiscard]] bool can_capture() const { return has_graphs; }
    [[gnu::cold]] [[nodiscard]] Error error(CUresult code, const char* call) const;
};

} // namespace accel::detail::cuda
