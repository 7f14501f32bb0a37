// What stands behind a Buffer and its Views, and the making of one.
#pragma once

#include "hal/driver.hpp"
#include "memory/staging.hpp"
#include "order/timelines.hpp"
#include "order/usage.hpp"

#include <accel/device.hpp>

namespace accel::detail {

/// The parts of a device that its allocations need. A buffer's device is known by this.
struct DeviceMemory {
    const DeviceInfo& info;
    const DeviceTraits& traits;
    Gate& gate;
    MemoryDriver& driver;
    Timelines& timelines;
    Pool& pool;
    Staging& staging;
};

class Allocation : public std::enable_shared_from_this<Allocation> {
public:
    /// The first `bytes` of a block, which goes back to the pool at once.
    Allocation(const DeviceMemory& device, PooledBlock block, std::size_t bytes);
    /// Anything else. With a `release`, its end waits for its work and then calls that.
    Allocation(const DeviceMemory& device, MemoryKind kind, std::function<Result<>()> release);
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    [[nodiscard]] const DeviceMemory& device() const { return device_; }
    [[nodiscard]] MemoryKind kind() const { return kind_; }
    Usage& usage() { return usage_; }

    /// Where the host sees an address of it, or null if it cannot.
    [[nodiscard]] void* on_host(void* address) const;

    /// Registered memory may have another address on the host.
    std::uintptr_t host_offset = 0;
    /// A module: its kernels count as reading all of it, and each use of a global as a write. So
    /// kernels overlap each other, but not a copy of a global that they may use.
    bool is_module = false;
    /// Work that accel cannot see may use it, so its end follows all of the device's work.
    std::atomic<bool> is_exposed = false;
    /// The user answers for how long the memory lasts.
    bool is_borrowed = false;

private:
    void find_work(Points& work) const;

    const DeviceMemory& device_;
    MemoryKind kind_;
    PooledBlock block_;
    Usage usage_;
    std::function<Result<>()> release_;
};

/// The use that a launch makes of its module.
inline BufferUse module_use(Allocation& module) {
    return {{&module, nullptr, ~std::size_t{0}}, Use::read};
}

[[gnu::cold]] Error belongs_elsewhere(const Allocation& allocation);

/// An error unless the bytes are plain host memory, or the device's.
inline Result<> check_device(Bytes bytes, const DeviceMemory& device) {
    if (bytes.owner != nullptr && &bytes.owner->device() != &device) [[unlikely]] {
        return belongs_elsewhere(*bytes.owner);
    }
    return success();
}

/// Not zeroed. With a `stream`, it may be memory that the stream's earlier work still uses.
Result<OwnedBytes> allocate(const DeviceMemory& device, const AllocationRequest& request,
                            Timeline* stream);
Result<OwnedBytes> register_host(const DeviceMemory& device, Bytes range);
Result<OwnedBytes> wrap(const DeviceMemory& device, const void* address, std::size_t count,
                        std::size_t element_size, Loan loan);

} // namespace accel::detail
