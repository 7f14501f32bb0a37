// The CUDA Driver API's entry points, and what its codes mean.
#pragma once

#include "backend.hpp"
#include "shared_library.hpp"

#include <cuda.h>

// X(name, suffix): the driver exports the version that accel was written for as name + suffix.
#define ACCEL_CUDA_REQUIRED(X)                                                                     \
    X(cuInit, "")                                                                                  \
    X(cuDriverGetVersion, "")                                                                      \
    X(cuGetErrorName, "")                                                                          \
    X(cuGetErrorString, "")                                                                        \
    X(cuDeviceGet, "")                                                                             \
    X(cuDeviceGetCount, "")                                                                        \
    X(cuDeviceGetName, "")                                                                         \
    X(cuDeviceGetAttribute, "")                                                                    \
    X(cuDeviceTotalMem, "_v2")                                                                     \
    X(cuDevicePrimaryCtxRetain, "")                                                                \
    X(cuDevicePrimaryCtxRelease, "_v2")                                                            \
    X(cuDevicePrimaryCtxGetState, "")                                                              \
    X(cuCtxGetCurrent, "")                                                                         \
    X(cuCtxSetCurrent, "")                                                                         \
    X(cuCtxGetStreamPriorityRange, "")                                                             \
    X(cuCtxSetLimit, "")                                                                           \
    X(cuMemGetInfo, "_v2")                                                                         \
    X(cuMemAlloc, "_v2")                                                                           \
    X(cuMemAllocManaged, "")                                                                       \
    X(cuMemFree, "_v2")                                                                            \
    X(cuMemHostAlloc, "")                                                                          \
    X(cuMemFreeHost, "")                                                                           \
    X(cuMemHostRegister, "_v2")                                                                    \
    X(cuMemHostUnregister, "")                                                                     \
    X(cuMemHostGetDevicePointer, "_v2")                                                            \
    X(cuMemcpyAsync, "")                                                                           \
    X(cuMemcpyHtoDAsync, "_v2")                                                                    \
    X(cuMemcpyDtoHAsync, "_v2")                                                                    \
    X(cuMemcpyDtoDAsync, "_v2")                                                                    \
    X(cuMemcpy2DAsync, "_v2")                                                                      \
    X(cuMemsetD8Async, "")                                                                         \
    X(cuMemsetD16Async, "")                                                                        \
    X(cuMemsetD32Async, "")                                                                        \
    X(cuStreamCreateWithPriority, "")                                                              \
    X(cuStreamDestroy, "_v2")                                                                      \
    X(cuStreamSynchronize, "")                                                                     \
    X(cuStreamQuery, "")                                                                           \
    X(cuStreamWaitEvent, "")                                                                       \
    X(cuStreamAddCallback, "")                                                                     \
    X(cuStreamGetCtx, "")                                                                          \
    X(cuEventCreate, "")                                                                           \
    X(cuEventDestroy, "_v2")                                                                       \
    X(cuEventRecord, "")                                                                           \
    X(cuEventSynchronize, "")                                                                      \
    X(cuEventQuery, "")                                                                            \
    X(cuEventElapsedTime, "")                                                                      \
    X(cuModuleLoadDataEx, "")                                                                      \
    X(cuModuleUnload, "")                                                                          \
    X(cuModuleGetFunction, "")                                                                     \
    X(cuModuleGetGlobal, "_v2")                                                                    \
    X(cuLinkCreate, "_v2")                                                                         \
    X(cuLinkAddData, "_v2")                                                                        \
    X(cuLinkComplete, "")                                                                          \
    X(cuLinkDestroy, "")                                                                           \
    X(cuFuncGetAttribute, "")                                                                      \
    X(cuFuncSetAttribute, "")                                                                      \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "")                                             \
    X(cuLaunchKernelEx, "")

// Optional, as a group: without them core issues recorded work again.
#define ACCEL_CUDA_GRAPHS(X)                                                                       \
    X(cuStreamBeginCapture, "_v2")                                                                 \
    X(cuStreamEndCapture, "")                                                                      \
    X(cuGraphInstantiateWithFlags, "")                                                             \
    X(cuGraphLaunch, "")                                                                           \
    X(cuGraphExecDestroy, "")                                                                      \
    X(cuGraphDestroy, "")

namespace accel::detail::cuda {

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): declares a member
#define ACCEL_CUDA_MEMBER(name, suffix) EntryPoint<decltype(::name)> name{#name};
    ACCEL_CUDA_REQUIRED(ACCEL_CUDA_MEMBER)
    ACCEL_CUDA_GRAPHS(ACCEL_CUDA_MEMBER)
#undef ACCEL_CUDA_MEMBER
    // Optional. Their header, cudaProfiler.h, is a separate package.
    EntryPoint<CUresult()> cuProfilerStart{"cuProfilerStart"};
    EntryPoint<CUresult()> cuProfilerStop{"cuProfilerStop"};

    bool has_graphs = true;
    /// The file that the entry points came from.
    std::string path;
    /// The newest CUDA release that the driver supports.
    Version version;

    /// Finds the entry points and calls none of them.
    static Result<Api> load();

    [[gnu::cold]] [[nodiscard]] Error error(CUresult code, const char* call) const;

    [[nodiscard]] Result<> check(CUresult code, const char* call) const {
        if (code == CUDA_SUCCESS) [[likely]] {
            return success();
        }
        return error(code, call);
    }

    template <class Function, class... Args>
    Result<> operator()(const EntryPoint<Function>& entry, Args... args) const {
        return check(entry.function(args...), entry.name);
    }
};

} // namespace accel::detail::cuda
