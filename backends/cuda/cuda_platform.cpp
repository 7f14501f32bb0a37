// Loading the NVIDIA driver and describing its devices.
#include "cuda_driver.hpp"
#include "errors.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define ACCEL_HAS_NVTX
#endif

#include <array>

namespace accel::detail {
namespace {

class CudaPlatform final : public Platform {
public:
    CudaPlatform(cuda::Api api, int count) : api_(std::move(api)), count_(count) {}

    [[nodiscard]] Version version() const override { return api_.version; }
    [[nodiscard]] int device_count() const override { return count_; }

    Result<DeviceInfo> describe(int ordinal) override {
        ACCEL_TRY(const CUdevice device, device_at(ordinal));
        DeviceInfo info;
        info.backend = Backend::cuda;
        std::array<char, 256> name{};
        ACCEL_TRY(api_(api_.cuDeviceGetName, name.data(), int{name.size() - 1}, device));
        info.name = name.data();
        ACCEL_TRY(api_(api_.cuDeviceTotalMem, &info.memory, device));

        Result<> status = success();
        const auto get = [&](CUdevice_attribute attribute) {
            int value = 0;
            if (status) {
                status = api_(api_.cuDeviceGetAttribute, &value, attribute, device);
            }
            return static_cast<std::uint32_t>(value);
        };
        info.architecture = to_text("sm_{}{}", get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                    get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
        info.compute_units = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        info.wave_size = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);

        Limits& limits = info.limits;
        limits.threads_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        limits.block = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                        get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                        get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
        limits.grid = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                       get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                       get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
        limits.threads_per_axis = std::uint64_t{limits.grid.x} * limits.block.x;
        limits.shared_memory_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        limits.threads_per_compute_unit = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);

        info.capabilities = {
            // Without concurrent access, touching managed memory while any kernel runs is a crash.
            .managed_memory = get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0,
            .registered_memory = get(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED) != 0,
            .stream_priorities = get(CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED) != 0,
            .foreign_modules = true,
            .linker = true,
            .stack_size = true,
            .profiler = api_.cuProfilerStart && api_.cuProfilerStop,
            .native_handles = true,
        };
        ACCEL_TRY(status);
        return info;
    }

    Result<std::unique_ptr<Driver>> open(int ordinal) override {
        ACCEL_TRY(const CUdevice device, device_at(ordinal));
        return cuda::open_driver(api_, device);
    }

    /// Only compares the pointer, so a stale or wrong one is an error and not a crash.
    Result<int> ordinal_of(void* native_context) override {
        for (int ordinal = 0; ordinal < count_; ++ordinal) {
            ACCEL_TRY(const CUdevice device, device_at(ordinal));
            unsigned flags = 0;
            int active = 0;
            ACCEL_TRY(api_(api_.cuDevicePrimaryCtxGetState, device, &flags, &active));
            if (active == 0) {
                continue;
            }
            CUcontext primary = nullptr;
            ACCEL_TRY(api_(api_.cuDevicePrimaryCtxRetain, &primary, device));
            ACCEL_TRY(api_(api_.cuDevicePrimaryCtxRelease, device));
            if (primary == native_context) {
                return ordinal;
            }
        }
        return fail(ErrorKind::invalid_argument,
                    "the CUcontext is not the primary context of any device; get it from "
                    "cuDevicePrimaryCtxRetain or the CUDA runtime, not from cuCtxCreate");
    }

#ifdef ACCEL_HAS_NVTX
    void push_range(const char* name) override { nvtxRangePushA(name); }
    void pop_range() override { nvtxRangePop(); }
#else
    void push_range(const char* /*name*/) override {}
    void pop_range() override {}
#endif

private:
    [[nodiscard]] Result<CUdevice> device_at(int ordinal) const {
        CUdevice device = 0;
        ACCEL_TRY(api_(api_.cuDeviceGet, &device, ordinal));
        return device;
    }

    cuda::Api api_;
    int count_;
};

/// Returns the number of devices.
Result<int> start(cuda::Api& api) {
    ACCEL_TRY(api(api.cuInit, 0U));
    int version = 0;
    ACCEL_TRY(api(api.cuDriverGetVersion, &version));
    api.version = {version / 1000, version % 1000 / 10};
    int count = 0;
    ACCEL_TRY(api(api.cuDeviceGetCount, &count));
    if (count == 0) {
        return api.error(CUDA_ERROR_NO_DEVICE, api.cuDeviceGetCount.name);
    }
    return count;
}

} // namespace

Result<Platform*> load_cuda() {
    ACCEL_TRY(auto api, cuda::Api::load());
    const auto count = start(api);
    if (!count) {
        return prefixed(api.path, count.error());
    }
    // Never destroyed, so that handles in static storage can outlive everything else.
    static auto* const platform = new CudaPlatform(std::move(api), count.value());
    return platform;
}

} // namespace accel::detail
