#include "hip_api.hpp"

#include <cstddef>
#include <cstdlib>

namespace accel::detail::hip {
namespace {

constexpr PropertiesLayout layout_in_header =
    HIP_VERSION_MAJOR >= 6 ? properties_since_6 : properties_before_6;
static_assert(sizeof(hipDeviceProp_t) == layout_in_header.size);
static_assert(offsetof(hipDeviceProp_t, gcnArchName) == layout_in_header.architecture_offset);
// Releases have renumbered enumerators before. These bracket the ones that accel passes.
static_assert(hipDeviceAttributeManagedMemory == 24 && hipDeviceAttributeMaxPitch == 58 &&
              hipDeviceAttributeMaxSharedMemoryPerBlock == 74 && hipDeviceAttributeWarpSize == 87);
static_assert(hipDeviceAttributeCooperativeLaunch == 10 && hipDeviceAttributeIntegrated == 16 &&
              hipMemcpyDefault == 4);
static_assert(sizeof(hipPointerAttribute_t) == 32 &&
              offsetof(hipPointerAttribute_t, isManaged) == 24);

Diagnosis diagnose(hipError_t code, Version version) {
    switch (code) {
    case hipErrorOutOfMemory:
        return {ErrorKind::out_of_memory, ""};
    case hipErrorNoDevice:
        return {ErrorKind::no_device, ""};
    case hipErrorInsufficientDriver:
        return {ErrorKind::driver, "update the amdgpu kernel driver"};
    case hipErrorInvalidValue:
    case hipErrorInvalidConfiguration:
    case hipErrorInvalidPitchValue:
    case hipErrorInvalidHandle:
    case hipErrorNotFound:
    case hipErrorHostMemoryAlreadyRegistered:
    case hipErrorHostMemoryNotRegistered:
        return {ErrorKind::invalid_argument, ""};
    case hipErrorCooperativeLaunchTooLarge:
        return {ErrorKind::invalid_argument, "use fewer blocks"};
    case hipErrorLaunchOutOfResources:
        return {ErrorKind::invalid_argument, "use a smaller block"};
    case hipErrorNotSupported:
    case hipErrorUnsupportedLimit:
        return {ErrorKind::unsupported, ""};
    case hipErrorInvalidImage:
    case hipErrorInvalidKernelFile:
    case hipErrorInvalidSource:
    case hipErrorNoBinaryForGpu:
    case hipErrorSharedObjectInitFailed:
    case hipErrorSharedObjectSymbolNotFound:
        return {ErrorKind::invalid_image,
                "check that this ROCm release supports the code object's version, and run with "
                "AMD_LOG_LEVEL=1 for the loader's reason"};
    case hipErrorLaunchFailure:
        // Before 7 a fault ends the process, and this code means a block over the kernel's bound.
        return version.major < 7 ? Diagnosis{ErrorKind::invalid_argument, "use a smaller block"}
                                 : lost_to_a_fault;
    case hipErrorIllegalAddress:
        return lost_to_a_fault;
    case hipErrorLaunchTimeOut:
        return lost_to_the_watchdog;
    case hipErrorECCNotCorrectable:
        return lost_to_the_hardware;
    case hipErrorAssert:
        return lost_to_an_assertion;
    default:
        return {};
    }
}

} // namespace

Result<SharedLibrary> open_rocm_library(std::string_view what,
                                        std::initializer_list<const char*> files) {
    const char* const root = secure_getenv("ROCM_PATH");
    std::vector<std::string> chosen;
    std::vector<std::string> others;
    for (const char* file : files) {
        if (root != nullptr && *root != 0) {
            chosen.push_back(to_text("{}/lib/{}", root, file));
        }
        others.emplace_back(file);
        others.push_back(to_text("/opt/rocm/lib/{}", file));
    }
    return SharedLibrary::open(what, others, chosen);
}

Result<Api> Api::load() {
    ACCEL_TRY(auto library,
              open_rocm_library("the HIP runtime",
                                {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}));
    Api api;
    api.path = library.path();
    ACCEL_HIP_REQUIRED(ACCEL_REQUIRE_ENTRY)
    ACCEL_HIP_GRAPHS(ACCEL_FIND_GRAPH_ENTRY)
    library.find(api.stream_device, api.stream_device.name);
    library.find(api.get_limit, api.get_limit.name);
    library.find(api.set_limit, api.set_limit.name);
    library.find(api.launch_cooperative, api.launch_cooperative.name);
    library.find(api.get_properties, properties_since_6.symbol);
    if (!api.get_properties) {
        api.properties_layout = properties_before_6;
        library.require(api.get_properties, properties_before_6.symbol);
    }
    ACCEL_TRY(library.check_required("install ROCm 5.2 or newer"));
    return api;
}

Error Api::error(hipError_t code, const char* call) const {
    clear_last_error();
    return vendor_error(call, static_cast<int>(code), error_name.function(code),
                        error_text.function(code), diagnose(code, version));
}

} // namespace accel::detail::hip
