// A backend's part in allocating memory. driver.hpp has the rules that all roles share.
#pragma once

#include <accel/result.hpp>

#include <cstddef>

namespace accel::detail {

enum class MemoryKind {
    device,
    /// Page-locked, coherent, and at one address on the host and on the device.
    pinned,
    managed,
};

/// Who can use an address.
enum class Reach { host_only, device_only, both };

class TextureDriver;

class MemoryDriver {
public:
    virtual Result<std::size_t> free_memory() = 0;
    virtual Result<void*> allocate(MemoryKind kind, std::size_t bytes) = 0;
    virtual Result<> release(MemoryKind kind, void* address) = 0;
    /// Returns the address at which kernels see the memory.
    virtual Result<void*> register_host(void* address, std::size_t bytes) = 0;
    virtual Result<> unregister_host(void* address) = 0;
    /// For any address, whoever allocated it.
    virtual Result<Reach> reach_of(const void* address) = 0;
    /// Lets this device's copies read the memory of another, of any backend. Returns false if they
    /// cannot.
    virtual Result<bool> connect(MemoryDriver& /*peer*/) { return false; }
    /// Null if a texture is plain memory.
    virtual TextureDriver* textures() { return nullptr; }

protected:
    ~MemoryDriver() = default;
};

} // namespace accel::detail
