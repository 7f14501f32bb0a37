// What can be known of a device without opening it.
#pragma once

#include <accel/dim3.hpp>
#include <accel/result.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace accel {

enum class Backend { cuda, hip, cpu };

/// "cuda", "hip" or "cpu".
const char* to_string(Backend backend) noexcept;

struct Limits {
    std::uint32_t threads_per_block = 0;
    Dim3 block;
    Dim3 grid;
    /// The most threads along one axis of a launch: its blocks times their size.
    std::uint64_t threads_per_axis = 0;
    /// Static and dynamic shared memory together, in bytes.
    std::size_t shared_memory_per_block = 0;
    std::uint32_t threads_per_compute_unit = 0;
};

/// A call that needs a missing capability returns ErrorKind::unsupported.
struct Capabilities {
    bool managed_memory = false;
    bool registered_memory = false;
    bool stream_priorities = false;
    /// Module can load code that another compiler built.
    bool foreign_modules = false;
    bool linker = false;
    /// Device::set_stack_size has an effect.
    bool stack_size = false;
    /// Profile::start has an effect.
    bool profiler = false;
    /// Native streams and contexts exist, to get and to adopt.
    bool native_handles = false;
    /// A launch can be Cooperative, as grid_barrier needs.
    bool cooperative_launch = false;
    /// Hardware samples textures, and multiplies matrix tiles. Without it, plain code does.
    bool texture_units = false;
    bool matrix_cores = false;
};

struct DeviceInfo {
    /// What Device::open takes: "cuda:0", "hip:1", "cpu:0".
    std::string id;
    Backend backend = Backend::cpu;
    std::string name;
    /// "sm_90", "gfx90a:sramecc+:xnack-", "x86_64".
    std::string architecture;
    /// In bytes.
    std::size_t memory = 0;
    /// Multiprocessors, compute units or cores.
    std::uint32_t compute_units = 0;
    std::uint32_t wave_size = 0;
    Limits limits;
    Capabilities capabilities;
};

/// One backend's devices, or the reason that it has none.
struct BackendInfo {
    Backend backend = Backend::cpu;
    /// The driver's version, where there is a driver: "13.0".
    std::string version;
    std::vector<DeviceInfo> devices;
    /// Why there are no devices, or why one is missing; else empty.
    std::string problem;
};

} // namespace accel
