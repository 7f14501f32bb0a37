#include "allocation.hpp"

#include "stream_state.hpp"

#include <cstring>

namespace accel::detail {
namespace {

/// What every backend aligns an allocation to.
constexpr std::size_t max_alignment = 256;

struct Interval {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool writes;
};

Interval range_of(const BufferUse& use) {
    const auto begin = reinterpret_cast<std::uintptr_t>(use.bytes.address);
    return {begin, begin + use.bytes.size,
            use.writes || (use.bytes.owner->is_module && begin != 0)};
}

Result<std::size_t> byte_size(std::size_t count, std::size_t element_size) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, element_size, &bytes)) {
        return fail(ErrorKind::invalid_argument,
                    "{} elements of {} bytes overflow a 64-bit size; is the count negative?", count,
                    element_size);
    }
    return bytes;
}

Result<OwnedBytes> allocate(DeviceState& device, const Stream* stream,
                            const AllocationRequest& request) {
    ACCEL_TRY(const auto bytes, byte_size(request.count, request.element_size));
    if (request.alignment > max_alignment) {
        return fail(ErrorKind::invalid_argument, "an alignment of {} is over the limit of {}",
                    request.alignment, max_alignment);
    }
    const MemoryKind kind = request.memory == Memory::device   ? MemoryKind::device
                            : request.memory == Memory::pinned ? MemoryKind::pinned
                                                               : MemoryKind::managed;
    if (kind == MemoryKind::managed) {
        ACCEL_TRY(device.require(device.info().capabilities.managed_memory, "managed memory"));
    }
    if (bytes == 0) {
        return OwnedBytes{};
    }

    // Pinned memory is zeroed by the host, so it must be idle.
    const bool is_ordered = stream != nullptr && kind != MemoryKind::pinned;
    const Timeline* timeline = is_ordered ? state_of(*stream).timeline().get() : nullptr;
    ACCEL_TRY(auto block, device.pool().take(kind, bytes, timeline));
    void* const address = block->address;
    OwnedBytes owned{device.share(std::make_unique<Allocation>(device, std::move(block))), address,
                     bytes};
    if (request.zeroed) {
        const std::byte zero{};
        ACCEL_TRY(fill(is_ordered ? stream : nullptr, owned.borrow(), &zero, 1));
    }
    return owned;
}

} // namespace

Allocation::Allocation(DeviceState& device, PooledBlock block)
    : device_(device), kind_(block->kind), block_(std::move(block)) {}

Allocation::Allocation(DeviceState& device, MemoryKind kind, std::function<Result<>()> release)
    : device_(device), kind_(kind), release_(std::move(release)) {}

Allocation::~Allocation() {
    if (is_exposed) {
        for (const Use& work : device_.all_work()) {
            usage().note(work.timeline, work.position);
        }
    }
    if (release_) {
        // Once more after a failure: the memory's owner is about to free it.
        if (const Result<> waited = wait_for(usage().pending()); !waited) {
            device_.defer(waited);
            device_.defer(wait_for(usage().pending()));
        }
        device_.defer(release_());
    }
}

void* Allocation::on_host(void* address) const {
    if (kind_ == MemoryKind::device && device_.info().backend != Backend::cpu) {
        return nullptr;
    }
    return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + host_offset);
}

BufferUse module_use(Allocation& module) { return {{&module, nullptr, ~std::size_t{0}}, false}; }

void find_conflicts(const BufferUse& use, const Timeline* own, std::vector<Use>& conflicts) {
    if (use.bytes.owner != nullptr) {
        const Interval range = range_of(use);
        use.bytes.owner->usage().find_conflicts(own, range.begin, range.end, range.writes,
                                                conflicts);
    }
}

void note_use(const BufferUse& use, const std::shared_ptr<Timeline>& timeline, Position position) {
    if (use.bytes.owner != nullptr) {
        const Interval range = range_of(use);
        use.bytes.owner->usage().note(timeline, position, range.begin, range.end, range.writes);
    }
}

Result<> wait_for_conflicts(const BufferUse& use) {
    std::vector<Use> conflicts;
    find_conflicts(use, nullptr, conflicts);
    return wait_for(conflicts);
}

Result<OwnedBytes> allocate_bytes(const Device& device, const AllocationRequest& request) {
    return state_of(device).call([&] { return allocate(state_of(device), nullptr, request); });
}

Result<OwnedBytes> allocate_bytes(const Stream& stream, const AllocationRequest& request) {
    DeviceState& device = state_of(stream).device();
    return device.call([&] { return allocate(device, &stream, request); });
}

Result<OwnedBytes> register_host(const Device& device, Bytes range) {
    DeviceState& state = state_of(device);
    return state.call([&]() -> Result<OwnedBytes> {
        ACCEL_TRY(state.require(state.info().capabilities.registered_memory, "registering memory"));
        if (range.size == 0) {
            return OwnedBytes{};
        }
        ACCEL_TRY(void* address, state.driver().register_host(range.address, range.size));
        auto allocation = std::make_unique<Allocation>(state, MemoryKind::pinned, [&state, range] {
            return state.driver().unregister_host(range.address);
        });
        allocation->host_offset = reinterpret_cast<std::uintptr_t>(range.address) -
                                  reinterpret_cast<std::uintptr_t>(address);
        return OwnedBytes{state.share(std::move(allocation)), address, range.size};
    });
}

Result<OwnedBytes> adopt(const Device& device, void* address, std::size_t count,
                         std::size_t element_size) {
    DeviceState& state = state_of(device);
    return state.call([&]() -> Result<OwnedBytes> {
        ACCEL_TRY(const auto bytes, byte_size(count, element_size));
        if (address == nullptr && bytes != 0) {
            return fail(ErrorKind::invalid_argument, "a null pointer cannot hold {} elements",
                        count);
        }
        auto allocation = std::make_unique<Allocation>(state, MemoryKind::device,
                                                       []() -> Result<> { return success(); });
        allocation->is_exposed = true;
        return OwnedBytes{state.share(std::move(allocation)), address, bytes};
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

void expose(Allocation* allocation) noexcept {
    if (allocation != nullptr) {
        allocation->is_exposed.store(true, std::memory_order_relaxed);
    }
}

Result<void*> host_address(Bytes bytes) {
    if (bytes.size == 0) {
        return static_cast<void*>(nullptr);
    }
    return bytes.owner->device().call([&]() -> Result<void*> {
        // Refused on the CPU too, so that a program which works there works on a GPU.
        if (bytes.owner->kind() == MemoryKind::device) {
            return fail(ErrorKind::invalid_argument,
                        "the host cannot reach device memory: download it, or allocate it as "
                        "Memory::pinned or Memory::managed");
        }
        ACCEL_TRY(wait_for_conflicts({bytes, true}));
        expose(bytes.owner);
        return bytes.owner->on_host(bytes.address);
    });
}

Error host_out_of_memory(std::size_t bytes) {
    return fail(ErrorKind::out_of_memory, "the host has no room for {}", size_text(bytes));
}

} // namespace accel::detail
