// The host's processor as a device.
#include "../backends.hpp"
#include "base/errors.hpp"
#include "cpu_driver.hpp"
#include "cpu_launch.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace accel::detail {
namespace {

Result<u32> chosen_wave_size() {
    const char* const setting = std::getenv("ACCEL_CPU_WAVE_SIZE");
    const std::string_view text = setting != nullptr ? setting : "";
    if (text.empty() || text == "32") {
        return 32U;
    }
    if (text == "64") {
        return 64U;
    }
    return fail(ErrorKind::invalid_argument,
                "ACCEL_CPU_WAVE_SIZE is '{}': set it to 32 or 64, or unset it", text);
}

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) {
            return line.substr(colon + 2);
        }
    }
    return "CPU";
}

std::string host_architecture() {
    utsname system{};
    return uname(&system) == 0 ? system.machine : "unknown";
}

class CpuPlatform final : public Platform {
public:
    [[nodiscard]] Version version() const override { return {}; }
    [[nodiscard]] int device_count() const override { return 1; }

    Result<DeviceInfo> describe(int /*ordinal*/) override {
        DeviceInfo info;
        ACCEL_TRY(info.wave_size, chosen_wave_size());
        info.backend = Backend::cpu;
        info.name = processor_name();
        info.architecture = host_architecture();
        info.memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        info.compute_units = available_cores();
        // The shapes are NVIDIA's, so that one which works here is likely to work there.
        info.limits = {.threads_per_block = cpu_block_threads,
                       .block = {cpu_block_threads, cpu_block_threads, 64},
                       .grid = {0x7fff'ffff, 0xffff, 0xffff},
                       .threads_per_axis = u64{0x7fff'ffff} * cpu_block_threads,
                       .shared_memory_per_block = cpu_shared_bytes,
                       .threads_per_compute_unit = cpu_block_threads};
        info.capabilities.managed_memory = true;
        info.capabilities.registered_memory = true;
        info.capabilities.cooperative_launch = true;
        return info;
    }

    Result<DeviceClass> class_of(int /*ordinal*/) override { return DeviceClass::host; }

    Result<std::unique_ptr<Driver>> open(int ordinal) override {
        ACCEL_TRY(const DeviceInfo info, describe(ordinal));
        return make_cpu_driver(info);
    }

    Result<int> ordinal_of(void* /*native_context*/) override {
        return fail(ErrorKind::unsupported, "adopting a context is unsupported on the CPU");
    }

    void push_range(const char* /*name*/) override {}
    void pop_range() override {}
};

} // namespace

Result<Platform*> load_cpu() {
    static CpuPlatform platform;
    return &platform;
}

} // namespace accel::detail
