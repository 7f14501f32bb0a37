#include "memory/fill.hpp"

#include <cstring>

namespace accel::detail {
namespace {

std::string pattern_of(const char* value, std::size_t size) {
    for (const std::size_t period : {1U, 2U, 4U}) {
        if (size % period == 0 && std::equal(value + period, value + size, value)) {
            return {value, period};
        }
    }
    return {value, size};
}

/// Calls `copy(offset, bytes)` to double what is filled, from the start, until all of it is.
template <class CopyFromStart>
Result<> spread(std::size_t filled, std::size_t size, const CopyFromStart& copy) {
    for (; filled < size; filled *= 2) {
        ACCEL_TRY(copy(filled, std::min(filled, size - filled)));
    }
    return success();
}

} // namespace

Fill::Fill(Bytes to, const void* value, std::size_t element_size)
    : to_(to), pattern_(pattern_of(static_cast<const char*>(value), element_size)) {}

/// Drivers fill with at most 4 bytes. A longer value is written once, in such units, and copied on.
Result<> Fill::issue(QueueDriver& driver, StreamHandle stream) const {
    auto* const start = static_cast<std::byte*>(to_.address);
    const std::size_t alignment = reinterpret_cast<std::uintptr_t>(start) | pattern_.size();
    const unsigned unit = alignment % 4 == 0 ? 4 : alignment % 2 == 0 ? 2 : 1;
    const std::size_t count = unit == pattern_.size() ? to_.size / unit : 1;
    for (std::size_t offset = 0; offset < pattern_.size(); offset += unit) {
        std::uint32_t value = 0;
        std::memcpy(&value, pattern_.data() + offset, unit);
        ACCEL_TRY(driver.fill(stream, start + offset, value, unit, count));
    }
    return spread(count * pattern_.size(), to_.size, [&](std::size_t offset, std::size_t bytes) {
        return driver.copy(stream, {start + offset, start, bytes});
    });
}

void Fill::on_host() const {
    auto* const start = static_cast<char*>(to_.owner->on_host(to_.address));
    if (pattern_.size() == 1) {
        std::memset(start, pattern_[0], to_.size);
        return;
    }
    std::ranges::copy(pattern_, start);
    static_cast<void>(
        spread(pattern_.size(), to_.size, [&](std::size_t offset, std::size_t bytes) -> Result<> {
            std::memcpy(start + offset, start, bytes);
            return success();
        }));
}

Result<> Fill::now() const {
    const DeviceMemory& device = to_.owner->device();
    return access_on_host(target(), {}, [&]() -> Result<> {
        if (to_.owner->kind() == MemoryKind::pinned || device.traits.shares_host_memory) {
            on_host();
            return success();
        }
        return device.pool.retrying([&] {
            return device.staging.now(
                [&](QueueDriver& driver, StreamHandle stream) { return issue(driver, stream); });
        });
    });
}

} // namespace accel::detail
