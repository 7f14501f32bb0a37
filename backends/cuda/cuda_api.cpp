#include "cuda_api.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace accel::detail::cuda {
namespace {

// cuda.h maps a name to its newest version, which gives the entry its type. A header that maps
// one elsewhere must not compile. Both versions of cuEventElapsedTime have one type, and only the
// first is in drivers before 12.8.
#define ACCEL_CUDA_TEXT(name) #name
#define ACCEL_CUDA_CHECK_VERSION(member, name, suffix)                                             \
    static_assert(std::string_view(ACCEL_CUDA_TEXT(name)) == #name suffix ||                       \
                  std::string_view(ACCEL_CUDA_TEXT(name)) == "cuEventElapsedTime_v2");
ACCEL_CUDA_REQUIRED(ACCEL_CUDA_CHECK_VERSION)
ACCEL_CUDA_GRAPHS(ACCEL_CUDA_CHECK_VERSION)

/// CUDA_ERROR_CONTAINED and CUDA_ERROR_TENSOR_MEMORY_LEAK, which early CUDA 12 headers lack.
constexpr std::array newer_faults{226, 721};

Diagnosis diagnose(CUresult code) {
    switch (code) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return {ErrorKind::out_of_memory, ""};
    case CUDA_ERROR_NO_DEVICE:
        return {ErrorKind::no_device, "check nvidia-smi and CUDA_VISIBLE_DEVICES"};
    case CUDA_ERROR_STUB_LIBRARY:
        return {ErrorKind::no_device, "this is the toolkit's stub, so install the NVIDIA driver or "
                                      "take the stubs folder out of LD_LIBRARY_PATH"};
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return {ErrorKind::driver,
                "libcuda and the kernel module differ, so reboot or reinstall the NVIDIA driver"};
    case CUDA_ERROR_DEINITIALIZED:
        return {ErrorKind::driver, "the process is exiting"};
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_NOT_FOUND:
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
    case CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED:
        return {ErrorKind::invalid_argument, ""};
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
        return {ErrorKind::invalid_argument, "use fewer blocks"};
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return {ErrorKind::invalid_argument, "use a smaller block"};
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_UNSUPPORTED_LIMIT:
        return {ErrorKind::unsupported, ""};
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND:
        return {ErrorKind::invalid_image, ""};
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
        return {ErrorKind::driver, "the driver cannot compile PTX, so supply a cubin for this GPU"};
    // Each of these poisons the context.
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return lost_to_the_watchdog;
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
        return lost_to_the_hardware;
    case CUDA_ERROR_ASSERT:
        return lost_to_an_assertion;
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
        return {ErrorKind::device_lost, "the MPS server ended this client"};
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
        return lost_to_a_fault;
    default:
        return std::ranges::count(newer_faults, static_cast<int>(code)) != 0 ? lost_to_a_fault
                                                                             : Diagnosis{};
    }
}

} // namespace

Result<Api> Api::load() {
    const std::array<std::string, 1> candidates{"libcuda.so.1"};
    ACCEL_TRY(auto library, SharedLibrary::open("the NVIDIA driver", candidates));
    Api api;
    api.path = library.path();
    ACCEL_CUDA_REQUIRED(ACCEL_REQUIRE_ENTRY)
    ACCEL_CUDA_GRAPHS(ACCEL_FIND_GRAPH_ENTRY)
    library.find(api.load_function, api.load_function.name);
    library.find(api.start_profiler, api.start_profiler.name);
    library.find(api.stop_profiler, api.stop_profiler.name);
    ACCEL_TRY(library.check_required("install an NVIDIA driver for CUDA 12 or newer"));
    return api;
}

Error Api::error(CUresult code, const char* call) const {
    const char* name = nullptr;
    const char* text = nullptr;
    // The stub fails these calls too.
    if (error_name.function(code, &name) != CUDA_SUCCESS) {
        name = code == CUDA_ERROR_STUB_LIBRARY ? "CUDA_ERROR_STUB_LIBRARY" : nullptr;
    }
    if (error_text.function(code, &text) != CUDA_SUCCESS) {
        text = nullptr;
    }
    return vendor_error(call, static_cast<int>(code), name, text, diagnose(code));
}

} // namespace accel::detail::cuda
