#include "stream_state.hpp"

#include <cstring>

namespace accel::detail {
namespace {

using Pattern = std::vector<std::byte>;

/// The shortest run of 1, 2 or 4 bytes that the value repeats, or else all of it.
Pattern pattern_of(const void* value, std::size_t size) {
    const auto* bytes = static_cast<const std::byte*>(value);
    for (const std::size_t period : {1U, 2U, 4U}) {
        if (size % period == 0 && std::equal(bytes + period, bytes + size, bytes)) {
            return {bytes, bytes + period};
        }
    }
    return {bytes, bytes + size};
}

/// Calls `copy(offset, bytes)` to double what is filled, from the start, until all of it is.
template <class Copy>
Result<> spread(std::size_t filled, std::size_t size, const Copy& copy) {
    for (; filled < size; filled *= 2) {
        ACCEL_TRY(copy(filled, std::min(filled, size - filled)));
    }
    return success();
}

Result<> fill_on_host(Bytes to, const Pattern& pattern) {
    ACCEL_TRY(wait_for_conflicts({to, true}));
    auto* const start = static_cast<std::byte*>(to.owner->on_host(to.address));
    if (pattern.size() == 1) {
        std::memset(start, static_cast<int>(pattern[0]), to.size);
        return success();
    }
    std::ranges::copy(pattern, start);
    return spread(pattern.size(), to.size, [&](std::size_t offset, std::size_t bytes) -> Result<> {
        std::memcpy(start + offset, start, bytes);
        return success();
    });
}

/// Drivers fill with at most 4 bytes. A longer value is written once, in such units, and copied on.
Result<> issue_fill(const Site& site, Bytes to, const Pattern& pattern) {
    auto* const start = static_cast<std::byte*>(to.address);
    const std::size_t alignment = reinterpret_cast<std::uintptr_t>(start) | pattern.size();
    const unsigned unit = alignment % 4 == 0 ? 4 : alignment % 2 == 0 ? 2 : 1;
    const std::size_t count = unit == pattern.size() ? to.size / unit : 1;
    for (std::size_t offset = 0; offset < pattern.size(); offset += unit) {
        std::uint32_t value = 0;
        std::memcpy(&value, pattern.data() + offset, unit);
        ACCEL_TRY(site.driver.fill(site.handle, start + offset, value, unit, count));
    }
    return spread(count * pattern.size(), to.size, [&](std::size_t offset, std::size_t bytes) {
        return site.driver.copy(site.handle, {start + offset, start, bytes});
    });
}

} // namespace

Result<> fill(const Stream* stream, Bytes to, const void* value, std::size_t element_size) {
    if (to.size == 0) {
        return success();
    }
    DeviceState& device = to.owner->device();
    return device.call([&]() -> Result<> {
        const Pattern pattern = pattern_of(value, element_size);
        const auto submit = [&](StreamState& on) {
            const BufferUse use{to, true};
            return on.submit({{&use, 1}}, [to, pattern](const Site& site) {
                return issue_fill(site, to, pattern);
            });
        };
        if (stream == nullptr) {
            const bool on_host =
                to.owner->kind() == MemoryKind::pinned || device.info().backend == Backend::cpu;
            return on_host ? fill_on_host(to, pattern) : device.run(submit);
        }
        if (&state_of(*stream).device() != &device) {
            return fail(ErrorKind::invalid_argument, "a stream of {} cannot fill this buffer",
                        state_of(*stream).device().info().id);
        }
        return submit(state_of(*stream));
    });
}

} // namespace accel::detail
