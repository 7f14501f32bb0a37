// Loading the NVIDIA driver and describing its devices.
#include "../backends.hpp"
#include "cuda_driver.hpp"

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
        ACCEL_TRY(api_(api_.device_name, name.data(), int{name.size() - 1}, device));
        info.name = name.data();
        ACCEL_TRY(api_(api_.total_memory, &info.memory, device));

        AttributeReader get(api_, device);
        const std::uint32_t major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        const std::uint32_t minor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        info.architecture = to_text("sm_{}{}", major, minor);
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
            .profiler = api_.start_profiler && api_.stop_profiler,
            .native_handles = true,
            .cooperative_launch = get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
            .texture_units = true,
            .matrix_cores = major * 10 + minor >= 75,
        };
        ACCEL_TRY(get.status());
        return info;
    }

    Result<DeviceClass> class_of(int ordinal) override {
        ACCEL_TRY(const CUdevice device, device_at(ordinal));
        AttributeReader get(api_, device);
        const bool is_integrated = get(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
        ACCEL_TRY(get.status());
        return is_integrated ? DeviceClass::integrated_gpu : DeviceClass::discrete_gpu;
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
            ACCEL_TRY(api_(api_.context_state, device, &flags, &active));
            if (active == 0) {
                continue;
            }
            CUcontext primary = nullptr;
            ACCEL_TRY(api_(api_.retain_context, &primary, device));
            ACCEL_TRY(api_(api_.release_context, device));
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
        ACCEL_TRY(api_(api_.device_at, &device, ordinal));
        return device;
    }

    cuda::Api api_;
    int count_;
};

/// Returns the number of devices.
Result<int> start_cuda(cuda::Api& api) {
    ACCEL_TRY(api(api.init, 0U));
    int version = 0;
    ACCEL_TRY(api(api.get_version, &version));
    api.version = {version / 1000, version % 1000 / 10};
    int count = 0;
    ACCEL_TRY(api(api.device_count, &count));
    if (count == 0) {
        return api.error(CUDA_ERROR_NO_DEVICE, api.device_count.name);
    }
    return count;
}

} // namespace

Result<Platform*> load_cuda() { return load_vendor_platform<CudaPlatform>(start_cuda); }

} // namespace accel::detail
