// Allocating, viewing, copying and filling.
#include "api/handles.hpp"

namespace accel::detail {
namespace {

Fill zeroing(const OwnedBytes& bytes) {
    const std::byte zero{};
    return {bytes.borrow(), &zero, 1};
}

Result<> fill_in_order(Target& target, const Fill& fill) {
    return target.device().memory.pool.retrying([&] { return submit_fill(target, fill); });
}

Result<> make_copy(const Stream* stream, FunctionRef<Result<Copy>()> check) {
    if (stream == nullptr) {
        return without_throwing([&]() -> Result<> {
            ACCEL_TRY(const Copy copy, check());
            return copy.size.bytes() == 0 ? success() : copy_now(copy);
        });
    }
    return call(*stream, [&](Target& target) -> Result<> {
        ACCEL_TRY(const Copy copy, check());
        return copy.size.bytes() == 0 ? success() : submit_copy(target, copy);
    });
}

} // namespace

Result<OwnedBytes> allocate_bytes(const Device& device, const AllocationRequest& request) {
    return call(device, [&](DeviceState& state) -> Result<OwnedBytes> {
        ACCEL_TRY(auto bytes, allocate(state.memory, request, nullptr));
        if (request.zeroed && bytes.size != 0) {
            ACCEL_TRY(zeroing(bytes).now());
        }
        return bytes;
    });
}

Result<OwnedBytes> allocate_bytes(const Stream& stream, const AllocationRequest& request) {
    OwnedBytes bytes;
    ACCEL_TRY(call(stream, [&](Target& target) -> Result<> {
        Timeline* const timeline = target.timeline();
        // The host may use pinned memory at once, so that must be idle and is zeroed by the host.
        const bool is_ordered = timeline != nullptr && request.memory != Memory::pinned;
        ACCEL_TRY(bytes,
                  allocate(target.device().memory, request, is_ordered ? timeline : nullptr));
        if (!request.zeroed || bytes.size == 0) {
            return success();
        }
        if (!is_ordered) {
            ACCEL_TRY(zeroing(bytes).now());
        }
        // A graph zeroes it again in each replay.
        return is_ordered || timeline == nullptr ? fill_in_order(target, zeroing(bytes))
                                                 : success();
    }));
    return bytes;
}

Result<OwnedBytes> register_host(const Device& device, Bytes range) {
    return call(device, [&](DeviceState& state) { return register_host(state.memory, range); });
}

Result<OwnedBytes> wrap(const Device& device, const void* address, std::size_t count,
                        std::size_t element_size, Loan loan) {
    return call(device, [&](DeviceState& state) {
        return wrap(state.memory, address, count, element_size, loan);
    });
}

Result<OwnedBytes> part_of(const OwnedBytes& whole, std::size_t offset, std::size_t count,
                           std::size_t element_size) {
    const std::size_t size = whole.size / element_size;
    if (offset > size || count > size - offset) {
        return fail(ErrorKind::invalid_argument,
                    "a view of {} elements from {} does not fit in {} elements", count, offset,
                    size);
    }
    return OwnedBytes{whole.owner, static_cast<std::byte*>(whole.address) + offset * element_size,
                      count * element_size};
}

Result<> read_element(Bytes from, std::size_t index, void* to, std::size_t element_size) {
    if (index >= from.size / element_size) {
        return fail(ErrorKind::invalid_argument, "index {} is out of range for size {}",
                    static_cast<std::int64_t>(index), from.size / element_size);
    }
    std::byte* const element = static_cast<std::byte*>(from.address) + index * element_size;
    return copy(nullptr, {from.owner, element, element_size}, {nullptr, to, element_size},
                element_size);
}

Result<> resize(OwnedBytes& bytes, std::size_t count, std::size_t element_size) {
    if (count == bytes.size / element_size) {
        return success();
    }
    if (!bytes.owner) {
        return fail(ErrorKind::invalid_argument,
                    "this Buffer belongs to no device, and cannot be resized: allocate it first");
    }
    const DeviceMemory& device = bytes.owner->device();
    const MemoryKind kind = bytes.owner->kind();
    const Memory memory = kind == MemoryKind::device   ? Memory::device
                          : kind == MemoryKind::pinned ? Memory::pinned
                                                       : Memory::managed;
    return device.gate.call([&]() -> Result<> {
        ACCEL_TRY(OwnedBytes moved,
                  allocate(device, {count, element_size, 1, memory, false}, nullptr));
        const std::size_t kept = std::min(bytes.size, moved.size);
        ACCEL_TRY(copy(nullptr, {bytes.borrow().owner, bytes.address, kept},
                       {moved.borrow().owner, moved.address, kept}, element_size));
        if (moved.size > kept) {
            ACCEL_TRY(const OwnedBytes rest, part_of(moved, kept, moved.size - kept, 1));
            ACCEL_TRY(zeroing(rest).now());
        }
        bytes = std::move(moved);
        return success();
    });
}

void expose(Allocation* allocation) noexcept {
    allocation->is_exposed.store(true, std::memory_order_relaxed);
}

Result<void*> host_address(Bytes bytes) {
    if (bytes.size == 0) {
        return static_cast<void*>(nullptr);
    }
    return bytes.owner->device().gate.call([&]() -> Result<void*> {
        // Refused on the CPU too, so that a program which works there works on a GPU.
        if (bytes.owner->kind() == MemoryKind::device) {
            return fail(ErrorKind::invalid_argument,
                        "the host cannot reach device memory: download it, or allocate it as "
                        "Memory::pinned or Memory::managed");
        }
        ACCEL_TRY(access_on_host({bytes, Use::read}, {bytes, Use::update},
                                 []() -> Result<> { return success(); }));
        expose(bytes.owner);
        return bytes.owner->on_host(bytes.address);
    });
}

Error host_out_of_memory(std::size_t bytes) {
    return without_throwing([&]() -> Result<> {
               return fail(ErrorKind::out_of_memory, "the host has no room for {}",
                           size_text(bytes));
           })
        .assume_error();
}

Result<> copy(const Stream* stream, Bytes from, Bytes to, std::size_t element_size) {
    return make_copy(stream, [&] { return Copy::linear(from, to, element_size); });
}

Result<> copy_box(const Stream* stream, Bytes from, Layout from_layout, Bytes to, Layout to_layout,
                  Extent extent, std::size_t element_size) {
    return make_copy(stream, [&] {
        return Copy::pitched(from, from_layout, to, to_layout, extent, element_size);
    });
}

Result<> fill(const Stream* stream, Bytes to, const void* value, std::size_t element_size) {
    if (stream != nullptr) {
        return call(*stream, [&](Target& target) -> Result<> {
            return to.size == 0 ? success() : fill_in_order(target, {to, value, element_size});
        });
    }
    if (to.size == 0) {
        return success();
    }
    return to.owner->device().gate.call([&] { return Fill(to, value, element_size).now(); });
}

} // namespace accel::detail
