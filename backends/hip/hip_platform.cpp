// Loading the HIP runtime and describing its devices.
#include "../backends.hpp"
#include "hip_callbacks.hpp"
#include "hip_driver.hpp"
#include "hip_no_gpu.hpp"

#include <array>
#include <cstring>
#include <limits>

namespace accel::detail {
namespace {

/// AMD's profiler ranges. Both entries are empty where no roctx is installed.
struct Roctx {
    EntryPoint<int(const char*)> push;
    EntryPoint<int()> pop;

    static const Roctx& get() {
        static const Roctx roctx = [] {
            Roctx found;
            const auto library = hip::open_rocm_library("roctx", {"librocprofiler-sdk-roctx.so.1",
                                                                  "librocprofiler-sdk-roctx.so.0",
                                                                  "libroctx64.so.4"});
            if (library) {
                library.value().find(found.push, "roctxRangePushA");
                library.value().find(found.pop, "roctxRangePop");
            }
            return found.push && found.pop ? found : Roctx{};
        }();
        return roctx;
    }
};

class HipPlatform final : public Platform {
public:
    HipPlatform(hip::Api api, int count) : api_(std::move(api)), count_(count) {}

    [[nodiscard]] Version version() const override { return api_.version; }
    [[nodiscard]] int device_count() const override { return count_; }

    Result<DeviceInfo> describe(int ordinal) override {
        DeviceInfo info;
        info.backend = Backend::hip;
        ACCEL_TRY(info.architecture, architecture(ordinal));
        std::array<char, 256> name{};
        ACCEL_TRY(api_(api_.device_name, name.data(), int{name.size() - 1}, ordinal));
        // The name comes from libdrm's table of boards, and is empty for one that it lacks.
        info.name = name.front() != 0 ? name.data() : "AMD GPU";
        ACCEL_TRY(api_(api_.total_memory, &info.memory, ordinal));

        int least_priority = 0;
        int greatest_priority = 0;
        ACCEL_TRY(api_(api_.priority_range, &least_priority, &greatest_priority));

        AttributeReader get(api_, ordinal);
        info.compute_units = get(hipDeviceAttributeMultiprocessorCount);
        info.wave_size = get(hipDeviceAttributeWarpSize);
        info.limits = {
            .threads_per_block = get(hipDeviceAttributeMaxThreadsPerBlock),
            .block = {get(hipDeviceAttributeMaxBlockDimX), get(hipDeviceAttributeMaxBlockDimY),
                      get(hipDeviceAttributeMaxBlockDimZ)},
            .grid = {get(hipDeviceAttributeMaxGridDimX), get(hipDeviceAttributeMaxGridDimY),
                     get(hipDeviceAttributeMaxGridDimZ)},
            // A dispatch packet counts threads, not blocks, in 32 bits.
            .threads_per_axis = std::numeric_limits<std::uint32_t>::max(),
            .shared_memory_per_block = get(hipDeviceAttributeMaxSharedMemoryPerBlock),
            .threads_per_compute_unit = get(hipDeviceAttributeMaxThreadsPerMultiProcessor),
        };
        info.capabilities = {
            .managed_memory = get(hipDeviceAttributeManagedMemory) != 0,
            .registered_memory = get(hipDeviceAttributeCanMapHostMemory) != 0,
            .stream_priorities = least_priority != greatest_priority,
            .foreign_modules = true,
            .stack_size = api_.get_limit && api_.set_limit,
            .native_handles = true,
            .cooperative_launch =
                api_.launch_cooperative && get(hipDeviceAttributeCooperativeLaunch) != 0,
            .matrix_cores = std::ranges::any_of(
                std::array{"gfx90a", "gfx942", "gfx950", "gfx11", "gfx12"},
                [&](const char* family) { return info.architecture.starts_with(family); }),
        };
        ACCEL_TRY(get.status());
        return info;
    }

    Result<DeviceClass> class_of(int ordinal) override {
        AttributeReader get(api_, ordinal);
        const bool is_integrated = get(hipDeviceAttributeIntegrated) != 0;
        ACCEL_TRY(get.status());
        return is_integrated ? DeviceClass::integrated_gpu : DeviceClass::discrete_gpu;
    }

    Result<std::unique_ptr<Driver>> open(int ordinal) override {
        return hip::open_driver(api_, ordinal);
    }

    Result<int> ordinal_of(void* native_context) override {
        const auto number = reinterpret_cast<std::intptr_t>(native_context);
        if (number < 0 || number >= count_) {
            return fail(ErrorKind::invalid_argument,
                        "a native HIP context is a device's number, from 0 to {}, and not {}",
                        count_ - 1, number);
        }
        return static_cast<int>(number);
    }

    void push_range(const char* name) override {
        if (const auto& push = Roctx::get().push) {
            push.function(name);
        }
    }
    void pop_range() override {
        if (const auto& pop = Roctx::get().pop) {
            pop.function();
        }
    }

    bool abandon_callbacks() override { return hip::abandon_running_callbacks(); }

private:
    [[nodiscard]] Result<std::string> architecture(int ordinal) const {
        alignas(std::max_align_t) std::array<char, hip::properties_since_6.size> properties{};
        ACCEL_TRY(api_(api_.get_properties, properties.data(), ordinal));
        const char* name = properties.data() + api_.properties_layout.architecture_offset;
        return std::string(name, strnlen(name, sizeof(hipDeviceProp_t::gcnArchName)));
    }

    hip::Api api_;
    int count_;
};

Result<int> count_hip_devices(const hip::Api& api) {
    // With no GPU, 5.2 fails hipInit with hipErrorInvalidDevice. Only the count says why.
    const auto started = api(api.init, 0U);
    if (!started && started.error().vendor_code() != hipErrorInvalidDevice) {
        return started.error();
    }
    int count = 0;
    ACCEL_TRY(api(api.device_count, &count));
    if (count == 0) {
        return api.error(hipErrorNoDevice, api.device_count.name);
    }
    ACCEL_TRY(started);
    return count;
}

/// Returns the number of devices.
Result<int> start_hip(hip::Api& api) {
    Result<int> count = count_hip_devices(api);
    if (!count) {
        const Error& error = count.error();
        return error.kind() != ErrorKind::no_device
                   ? error
                   : Error(error.kind(), error.message() + "; " + hip::why_no_gpu(),
                           error.vendor_code());
    }
    int version = 0;
    ACCEL_TRY(api(api.get_version, &version));
    api.version = {version / 10'000'000, version / 100'000 % 100};
    return count;
}

} // namespace

Result<Platform*> load_hip() { return load_vendor_platform<HipPlatform>(start_hip); }

} // namespace accel::detail
