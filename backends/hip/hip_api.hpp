// The HIP runtime's entry points, and what its codes mean. Nothing here depends on the release of
// the headers: only functions, enumerators and structs that are the same in 5, 6 and 7 are used.
#pragma once

#include "backend.hpp"
#include "shared_library.hpp"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
// The header's template overloads would make a function's type ambiguous.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>

#define ACCEL_HIP_REQUIRED(X)                                                                      \
    X(hipInit)                                                                                     \
    X(hipRuntimeGetVersion)                                                                        \
    X(hipGetErrorName)                                                                             \
    X(hipGetErrorString)                                                                           \
    X(hipGetDeviceCount)                                                                           \
    X(hipGetDevice)                                                                                \
    X(hipSetDevice)                                                                                \
    X(hipDeviceGetName)                                                                            \
    X(hipDeviceTotalMem)                                                                           \
    X(hipDeviceGetAttribute)                                                                       \
    X(hipDeviceGetStreamPriorityRange)                                                             \
    X(hipMemGetInfo)                                                                               \
    X(hipMalloc)                                                                                   \
    X(hipMallocManaged)                                                                            \
    X(hipFree)                                                                                     \
    X(hipHostMalloc)                                                                               \
    X(hipHostFree)                                                                                 \
    X(hipHostRegister)                                                                             \
    X(hipHostUnregister)                                                                           \
    X(hipHostGetDevicePointer)                                                                     \
    X(hipMemcpyAsync)                                                                              \
    X(hipMemcpy2DAsync)                                                                            \
    X(hipMemsetD8Async)                                                                            \
    X(hipMemsetD16Async)                                                                           \
    X(hipMemsetD32Async)                                                                           \
    X(hipStreamCreateWithPriority)                                                                 \
    X(hipStreamDestroy)                                                                            \
    X(hipStreamSynchronize)                                                                        \
    X(hipStreamQuery)                                                                              \
    X(hipStreamWaitEvent)                                                                          \
    X(hipStreamAddCallback)                                                                        \
    X(hipEventCreateWithFlags)                                                                     \
    X(hipEventDestroy)                                                                             \
    X(hipEventRecord)                                                                              \
    X(hipEventSynchronize)                                                                         \
    X(hipEventQuery)                                                                               \
    X(hipEventElapsedTime)                                                                         \
    X(hipModuleLoadData)                                                                           \
    X(hipModuleUnload)                                                                             \
    X(hipModuleGetFunction)                                                                        \
    X(hipModuleGetGlobal)                                                                          \
    X(hipFuncGetAttribute)                                                                         \
    X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)                                          \
    X(hipModuleLaunchKernel)

// Optional, as a group: without them core issues recorded work again.
#define ACCEL_HIP_GRAPHS(X)                                                                        \
    X(hipStreamBeginCapture)                                                                       \
    X(hipStreamEndCapture)                                                                         \
    X(hipGraphInstantiate)                                                                         \
    X(hipGraphLaunch)                                                                              \
    X(hipGraphExecDestroy)                                                                         \
    X(hipGraphDestroy)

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

/// hipLimitStackSize, which the headers of 5.2 lack.
inline constexpr auto stack_size_limit = static_cast<hipLimit_t>(0);

struct Api {
// Some 6.3 headers deprecate hipHostMalloc for a function that other releases lack.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
// NOLINTNEXTLINE(bugprone-macro-parentheses): declares a member
#define ACCEL_HIP_MEMBER(name) EntryPoint<decltype(::name)> name{#name};
    ACCEL_HIP_REQUIRED(ACCEL_HIP_MEMBER)
    ACCEL_HIP_GRAPHS(ACCEL_HIP_MEMBER)
    // Optional.
    ACCEL_HIP_MEMBER(hipGetStreamDeviceId)
#undef ACCEL_HIP_MEMBER
#pragma GCC diagnostic pop
    /// Optional: since 5.3, so older headers cannot give its type.
    EntryPoint<hipError_t(hipLimit_t, std::size_t)> hipDeviceSetLimit{"hipDeviceSetLimit"};
    /// Fills a struct of `properties_layout`.
    EntryPoint<hipError_t(void*, int)> get_properties{"hipGetDeviceProperties"};
    PropertiesLayout properties_layout = properties_since_6;

    bool has_graphs = true;
    /// The file that the entry points came from.
    std::string path;
    Version version;

    /// Finds the entry points and calls none of them.
    static Result<Api> load();

    [[gnu::cold]] [[nodiscard]] Error error(hipError_t code, const char* call) const;

    template <class Function, class... Args>
    Result<> operator()(const EntryPoint<Function>& entry, Args... args) const {
        const hipError_t code = entry.function(args...);
        if (code == hipSuccess) [[likely]] {
            return success();
        }
        return error(code, entry.name);
    }
};

/// Where a library with one of these names may be: on the loader's path, under ROCM_PATH, under
/// /opt/rocm.
std::vector<std::string> rocm_candidates(std::initializer_list<const char*> files);

} // namespace accel::detail::hip
