// The type-erased core behind the public templates.
//
// No standard container crosses between the headers and the compiled library, since a program may
// build its own with another layout, as _GLIBCXX_DEBUG does.
#pragma once

#include <accel/detail/markers.hpp>
#include <accel/result.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace accel {

class Device;
class Stream;

namespace detail {

class Allocation;
class DeviceState;
struct StreamState;
struct EventState;
struct FutureState;
struct GraphState;
struct ModuleState;

/// Reaches the private parts of the public classes.
struct Access {
    template <class Handle>
    static auto& state(Handle& handle) {
        return handle.state_;
    }

    template <class Handle, class... Parts>
    static Handle make(Parts&&... parts) {
        return Handle(std::forward<Parts>(parts)...);
    }
};

/// Bytes that a call borrows: part of an allocation, or plain host memory if `owner` is null.
struct Bytes {
    Allocation* owner = nullptr;
    void* address = nullptr;
    std::size_t size = 0;
};

/// What a piece of work does with some bytes.
enum class Use : unsigned char {
    read,
    /// Writes, and may read or leave some as they are.
    update,
    /// Replaces every one.
    overwrite,
};

struct BufferUse {
    Bytes bytes;
    Use use = Use::read;
};

#if ACCEL_DETAIL_HAS_MARKERS
/// A View in a kernel owns nothing, and copying one there must count nothing.
struct Owner {
    alignas(std::shared_ptr<Allocation>) std::byte unused[sizeof(std::shared_ptr<Allocation>)];
    static Allocation* get() { return nullptr; }
};
#else
using Owner = std::shared_ptr<Allocation>;
#endif

struct OwnedBytes {
    Owner owner{};
    void* address = nullptr;
    std::size_t size = 0;

    /// An empty allocation only remembers its device, and no work has to know of it.
    [[nodiscard]] Bytes borrow() const {
        return {address != nullptr ? owner.get() : nullptr, address, size};
    }
};

} // namespace detail
} // namespace accel
