// The HIP runtime's entry points, and what its codes mean. Nothing here depends on the release of
// the headers: only functions, enumerators and structs that are the same in 5, 6 and 7 are used.
#pragma once

#include "vendor_api.hpp"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
// The header's template overloads would make a function's type ambiguous.
#define __HIP_DISABLE_CPP_FUNCTIONS__
// A project that builds accel may define this for its own code. It would rename the stream calls.
#undef HIP_API_PER_THREAD_DEFAULT_STREAM
#include <hip/hip_runtime_api.h>

#define ACCEL_HIP_REQUIRED(X)                                                                      \
    X(init, hipInit, "")                                                                           \
    X(get_version, hipRuntimeGetVersion, "")                                                       \
    X(error_name, hipGetErrorName, "")                                                             \
    X(error_text, hipGetErrorString, "")                                                           \
    X(take_last_error, hipGetLastError, "")                                                        \
    X(device_count, hipGetDeviceCount, "")                                                         \
    X(device_name, hipDeviceGetName, "")                                                           \
    X(device_attribute, hipDeviceGetAttribute, "")                                                 \
    X(total_memory, hipDeviceTotalMem, "")                                                         \
    X(get_current, hipGetDevice, "")                                                               \
    X(set_current, hipSetDevice, "")                                                               \
    X(priority_range, hipDeviceGetStreamPriorityRange, "")                                         \
    X(memory_info, hipMemGetInfo, "")                                                              \
    X(allocate, hipMalloc, "")                                                                     \
    X(allocate_managed, hipMallocManaged, "")                                                      \
    X(release, hipFree, "")                                                                        \
    X(allocate_pinned, hipHostMalloc, "")                                                          \
    X(release_pinned, hipHostFree, "")                                                             \
    X(register_host, hipHostRegister, "")                                                          \
    X(unregister_host, hipHostUnregister, "")                                                      \
    X(mapped_address, hipHostGetDevicePointer, "")                                                 \
    X(pointer_attributes, hipPointerGetAttributes, "")                                             \
    X(copy, hipMemcpyAsync, "")                                                                    \
    X(copy_rows, hipMemcpy2DAsync, "")                                                             \
    X(fill_8, hipMemsetD8Async, "")                                                                \
    X(fill_16, hipMemsetD16Async, "")                                                              \
    X(fill_32, hipMemsetD32Async, "")                                                              \
    X(create_stream, hipStreamCreateWithPriority, "")                                              \
    X(destroy_stream, hipStreamDestroy, "")                                                        \
    X(wait_stream, hipStreamSynchronize, "")                                                       \
    X(query_stream, hipStreamQuery, "")                                                            \
    X(order_after, hipStreamWaitEvent, "")                                                         \
    X(call_back, hipStreamAddCallback, "")                                                         \
    X(create_event, hipEventCreateWithFlags, "")                                                   \
    X(destroy_event, hipEventDestroy, "")                                                          \
    X(record_event, hipEventRecord, "")                                                            \
    X(wait_event, hipEventSynchronize, "")                                                         \
    X(query_event, hipEventQuery, "")                                                              \
    X(elapsed_time, hipEventElapsedTime, "")                                                       \
    X(load_module, hipModuleLoadData, "")                                                          \
    X(unload, hipModuleUnload, "")                                                                 \
    X(find_function, hipModuleGetFunction, "")                                                     \
    X(find_global, hipModuleGetGlobal, "")                                                         \
    X(function_attribute, hipFuncGetAttribute, "")                                                 \
    X(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, "")                           \
    X(can_reach_peer, hipDeviceCanAccessPeer, "")                                                  \
    X(enable_peer, hipDeviceEnablePeerAccess, "")                                                  \
    X(launch, hipModuleLaunchKernel, "")

// Optional, as a group: without them core issues recorded work again.
#define ACCEL_HIP_GRAPHS(X)                                                                        \
    X(begin_capture, hipStreamBeginCapture, "")                                                    \
    X(end_capture, hipStreamEndCapture, "")                                                        \
    X(capture_status, hipStreamIsCapturing, "")                                                    \
    X(exchange_capture_mode, hipThreadExchangeStreamCaptureMode, "")                               \
    X(instantiate, hipGraphInstantiate, "")                                                        \
    X(launch_graph, hipGraphLaunch, "")                                                            \
    X(destroy_executable, hipGraphExecDestroy, "")                                                 \
    X(destroy_graph, hipGraphDestroy, "")

namespace accel::detail::hip {

/// hipDeviceProp_t has two layouts, each filled by a symbol of its own. A header describes only
/// one of them, and the architecture's name is the one fact that no attribute gives.
struct PropertiesLayout {
    const char* symbol;
    std::size_t size;
    std::size_t architecture_offset;
};
inline constexpr PropertiesLayout properties_before_6{"hipGetDeviceProperties", 792, 396};
inline constexpr PropertiesLayout properties_since_6{"hipGetDevicePropertiesR0600", 1472, 1160};

struct Api : VendorApi<Api> {
    using Status = hipError_t;
    using Context = int;
    using Pointer = void*;
    using Word = int;
    using Stream = hipStream_t;
    using Event = hipEvent_t;
    using Module = hipModule_t;
    using Function = hipFunction_t;
    using Graph = hipGraph_t;
    using Executable = hipGraphExec_t;
    using CaptureStatus = hipStreamCaptureStatus;

    static constexpr auto not_ready = hipErrorNotReady;
    static constexpr int peer_already_enabled = hipErrorPeerAccessAlreadyEnabled;
    static constexpr unsigned pinned_flags =
        hipHostMallocMapped | hipHostMallocCoherent | hipHostMallocPortable;
    static constexpr unsigned register_flags = hipHostRegisterPortable | hipHostRegisterMapped;
    static constexpr unsigned managed_flags = hipMemAttachGlobal;
    static constexpr unsigned non_blocking_flags = hipStreamNonBlocking;
    static constexpr unsigned untimed_flags = hipEventDisableTiming;
    static constexpr auto relaxed_capture = hipStreamCaptureModeRelaxed;
    /// hipLimitStackSize, which the headers of 5.2 lack.
    static constexpr auto stack_size_limit = static_cast<hipLimit_t>(0);
    static constexpr auto max_threads_attribute = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    static constexpr auto registers_attribute = HIP_FUNC_ATTRIBUTE_NUM_REGS;
    static constexpr auto shared_bytes_attribute = HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
    static constexpr auto local_bytes_attribute = HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;

// Some 6.3 headers deprecate hipHostMalloc for a function that other releases lack.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    ACCEL_HIP_REQUIRED(ACCEL_DECLARE_ENTRY)
    ACCEL_HIP_GRAPHS(ACCEL_DECLARE_ENTRY)
#pragma GCC diagnostic pop
    // Optional. The headers before 5.3 cannot give the last one's type.
    EntryPoint<decltype(::hipGetStreamDeviceId)> stream_device{"hipGetStreamDeviceId"};
    EntryPoint<decltype(::hipDeviceGetLimit)> get_limit{"hipDeviceGetLimit"};
    EntryPoint<hipError_t(hipLimit_t, std::size_t)> set_limit{"hipDeviceSetLimit"};
    /// It came with 5.5.
    EntryPoint<hipError_t(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, hipStream_t, void**)>
        launch_cooperative{"hipModuleLaunchCooperativeKernel"};
    /// Fills a struct of `properties_layout`.
    EntryPoint<hipError_t(void*, int)> get_properties{"hipGetDeviceProperties"};
    PropertiesLayout properties_layout = properties_since_6;

    /// Finds the entry points and calls none of them.
    static Result<Api> load();

    /// 5.2 runs a module launch at once instead of capturing it. 6.2 is the oldest release whose
    /// capture of launches, copies and fills has been checked against its source.
    [[nodiscard]] bool can_capture() const { return has_graphs && version >= Version{6, 2}; }

    // Faults of some releases, which the driver works around. docs/amd.md lists them.
    /// A fill that starts and ends inside one word of 8 bytes runs on without end.
    [[nodiscard]] bool overruns_short_fills() const { return version < Version{5, 6}; }
    /// A fill in a graph keeps its value in memory that later launches reuse.
    [[nodiscard]] bool spoils_captured_fills() const {
        return version >= Version{6, 4} && version < Version{7, 1};
    }
    /// 6.3 does, and recent releases do not. Assuming it of one that does not only refuses more.
    [[nodiscard]] bool cuts_large_stacks() const { return version < Version{7, 2}; }

    /// Whether the program has destroyed a stream of its own. Earlier releases cannot tell, and do
    /// not need to.
    [[nodiscard]] bool has_destroyed(hipStream_t stream) const {
        const bool is_default = reinterpret_cast<std::uintptr_t>(stream) <= 1;
        return !is_default && version >= Version{5, 6} && stream_device &&
               stream_device.function(stream) < 0;
    }

    /// Keeps a failure of accel's call from the program's next hipGetLastError.
    void clear_last_error() const { static_cast<void>(take_last_error.function()); }
    /// Release 7 does not count this as an error, and may be holding one of the program's.
    void after_not_ready() const {
        if (version.major < 7) {
            clear_last_error();
        }
    }
    /// Also clears it.
    [[gnu::cold]] [[nodiscard]] Error error(hipError_t code, const char* call) const;
};

/// Opens one of `files`, which are listed newest first: the one that the process has loaded, else
/// one under ROCM_PATH, else the newest on the loader's path or under /opt/rocm.
Result<SharedLibrary> open_rocm_library(std::string_view what,
                                        std::initializer_list<const char*> files);

} // namespace accel::detail::hip
