// What stands behind a Buffer and its Views.
#pragma once

#include "device_state.hpp"

#include <accel/detail/arguments.hpp>

namespace accel::detail {

class Allocation : public std::enable_shared_from_this<Allocation> {
public:
    /// Memory that goes back to the pool, at once.
    Allocation(DeviceState& device, PooledBlock block);
    /// Anything else. Its end waits for its work, and then calls `release`.
    Allocation(DeviceState& device, MemoryKind kind, std::function<Result<>()> release);
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    [[nodiscard]] DeviceState& device() const { return device_; }
    [[nodiscard]] MemoryKind kind() const { return kind_; }
    Usage& usage() { return block_ ? block_->usage : own_usage_; }

    /// Where the host sees an address of it, or null if it cannot.
    [[nodiscard]] void* on_host(void* address) const;

    /// Registered memory may have another address on the host.
    std::uintptr_t host_offset = 0;
    /// A module: its kernels count as reading all of it, and each use of a global as a write. So
    /// kernels overlap each other, but not a copy of a global that they may use.
    bool is_module = false;
    std::atomic<bool> is_exposed = false;

private:
    DeviceState& device_;
    MemoryKind kind_;
    PooledBlock block_;
    Usage own_usage_;
    std::function<Result<>()> release_;
};

/// The use that a launch makes of its module.
BufferUse module_use(Allocation& module);

void find_conflicts(const BufferUse& use, const Timeline* own, std::vector<Use>& conflicts);
void note_use(const BufferUse& use, const std::shared_ptr<Timeline>& timeline, Position position);
/// Blocks until the host may make such a use.
Result<> wait_for_conflicts(const BufferUse& use);

} // namespace accel::detail
