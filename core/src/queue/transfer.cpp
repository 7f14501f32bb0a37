// Fills and copies in a stream's order.
#include "queue/commands.hpp"
#include "queue/queue.hpp"

namespace accel::detail {
namespace {

/// An upload of plain memory up to this size is staged whole, so its stream need not be idle.
constexpr std::size_t max_staged_upload = std::size_t{4} << 20;

/// Both ends belong to the target's device.
Result<> submit_on_device(Target& target, const Copy& copy) {
    const std::array uses{copy.source(), copy.target()};
    return target.submit({uses}, CommandOf([calls = DriverCopy(copy)](const Placement& placement) {
                             return calls.issue(placement.driver, placement.stream);
                         }));
}

Result<> upload_staged(Target& target, const Copy& copy) {
    const DeviceMemory& device = target.device().memory;
    const CopySize& size = copy.size;
    ACCEL_TRY(auto block, device.pool.take(MemoryKind::pinned, size.bytes()));
    void* const address = block->address;
    Allocation staged(device, std::move(block), size.bytes());
    const CopyEnd packed{{&staged, address, size.bytes()}, size.width, size.width * size.rows};
    copy_on_host({copy.from, packed, size});
    return submit_on_device(target, {packed, copy.to, size});
}

} // namespace

Result<> submit_fill(Target& target, const Fill& fill) {
    const BufferUse use = fill.target();
    ACCEL_TRY(check_device(use.bytes, target.device().memory));
    return target.submit({.buffers = {&use, 1}, .is_fill = true},
                         CommandOf([fill](const Placement& placement) {
                             return fill.issue(placement.driver, placement.stream);
                         }));
}

Result<> submit_copy(Target& target, const Copy& copy) {
    const DeviceMemory& device = target.device().memory;
    if (copy.from.is_on(device) && copy.to.is_on(device)) {
        return device.pool.retrying([&] { return submit_on_device(target, copy); });
    }
    ACCEL_TRY(Queue * queue, target.queue("a copy with plain host memory or another device"));
    if (copy.from.is_plain() && copy.to.is_on(device) && copy.size.bytes() <= max_staged_upload) {
        return device.pool.retrying([&] { return upload_staged(target, copy); });
    }
    ACCEL_TRY(queue->finish());
    return copy_now(copy);
}

} // namespace accel::detail
