// The type-erased core behind the public templates.
#pragma once

#include <accel/result.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace accel {

class Device;
class Stream;

namespace detail {

class DeviceState;
class StreamState;
class Allocation;
class EventState;
class FutureState;
class GraphState;
class ModuleState;
struct FunctionState;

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

struct OwnedBytes {
    std::shared_ptr<Allocation> owner;
    void* address = nullptr;
    std::size_t size = 0;

    [[nodiscard]] Bytes borrow() const { return {owner.get(), address, size}; }
};

} // namespace detail
} // namespace accel
