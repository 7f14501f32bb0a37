// A loaded kernel, and the checking of a launch's size against it.
#pragma once

#include "device_state.hpp"

#include <accel/launch.hpp>

namespace accel::detail {

struct Geometry {
    Dim3 grid;
    Dim3 block;
    u32 shared_bytes = 0;
    /// 0 for an empty launch.
    u64 threads = 0;
};

struct FunctionState {
    DeviceState* device = nullptr;
    FunctionHandle handle = nullptr;
    /// The twin for launches of Threads within every Span, if the image has one.
    FunctionHandle in_bounds = nullptr;
    std::string name;
    KernelAttributes attributes;
    /// The uses_* flags; none for a foreign kernel.
    u32 uses = 0;
    bool may_start_early = false;
    /// For LaunchHeader::kernel.
    u32 number = 0;
    mutable std::atomic<bool> has_large_shared = false;

    /// Fills in the attributes. `max_threads` is the kernel's launch bound, or 0.
    Result<> describe(std::string image, u32 max_threads);

    Result<Geometry> plan(const LaunchSize& size) const;
    Result<u32> occupancy(Block block, std::size_t shared_bytes) const;
    /// Refuses a buffer of another device.
    Result<> check_buffers(const Bindings& bindings) const;

private:
    Result<Geometry> plan_threads(u64 count) const;
    Result<Geometry> plan_shape(const Shape& shape) const;
    Error over_limit(std::string_view what, u64 value, std::string_view limit, u64 most) const;
};

} // namespace accel::detail
