// What a backend implements once: finding and opening its devices.
#pragma once

#include "hal/driver.hpp"

#include <accel/device_info.hpp>

#include <array>
#include <compare>
#include <memory>

namespace accel::detail {

struct Version {
    int major = 0;
    int minor = 0;

    auto operator<=>(const Version&) const = default;
};

/// The kinds of device, in the order in which Device::open prefers them.
enum class DeviceClass { discrete_gpu, integrated_gpu, host };

/// One vendor's loaded driver. It lives as long as the process.
class Platform {
public:
    [[nodiscard]] virtual Version version() const = 0;
    /// At least 1.
    [[nodiscard]] virtual int device_count() const = 0;
    /// Everything but `id`. Neither of these two makes a context.
    virtual Result<DeviceInfo> describe(int ordinal) = 0;
    virtual Result<DeviceClass> class_of(int ordinal) = 0;
    virtual Result<std::unique_ptr<Driver>> open(int ordinal) = 0;
    /// The device of a native context. A CUDA context that is not the primary one is an error.
    virtual Result<int> ordinal_of(void* native_context) = 0;
    /// Opens and closes a named range for the vendor's profiler, where its library is present.
    virtual void push_range(const char* name) = 0;
    virtual void pop_range() = 0;
    /// Called at exit, after the wait for unfinished work. A driver whose teardown would wait for a
    /// running callback lets go of it here, and runs no more. Returns whether one was running.
    virtual bool abandon_callbacks() { return false; }

protected:
    ~Platform() = default;
};

struct BackendEntry {
    Backend backend;
    /// Whether it rests on a vendor's library, which neither survives a fork nor lasts through
    /// exit, and whose contexts are slow to make.
    bool has_vendor_driver;
    /// Null if the build lacks the backend. It is called until it first succeeds, by one thread at
    /// a time. No library, a stub and no GPU are ErrorKind::no_device, with the reason. Any other
    /// error means a broken driver.
    Result<Platform*> (*load)();
};

inline constexpr std::size_t backend_count = 3;
/// In the order of the enumerators of Backend. backends/backends.cpp defines it.
extern const std::array<BackendEntry, backend_count> backend_table;

} // namespace accel::detail
