#include "memory/allocation.hpp"

namespace accel::detail {
namespace {

/// What every backend aligns an allocation to.
constexpr std::size_t max_alignment = 256;

Result<std::size_t> byte_size(std::size_t count, std::size_t element_size) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, element_size, &bytes)) {
        return fail(ErrorKind::invalid_argument,
                    "{} elements of {} bytes overflow a 64-bit size; is the count negative?", count,
                    element_size);
    }
    return bytes;
}

} // namespace

Allocation::Allocation(const DeviceMemory& device, PooledBlock block, std::size_t bytes)
    : device_(device), kind_(block->kind), block_(std::move(block)) {
    // At most one stream still uses a block that the pool gives out.
    const auto begin = reinterpret_cast<std::uintptr_t>(block_->address);
    for (const Point& work : block_->pending) {
        usage_.note_write({begin, begin + bytes}, work, nullptr);
    }
    block_->pending.clear();
}

Allocation::Allocation(const DeviceMemory& device, MemoryKind kind,
                       std::function<Result<>()> release)
    : device_(device), kind_(kind), release_(std::move(release)) {}

/// No lock is needed, since nothing else refers to the allocation any more.
void Allocation::find_work(Points& work) const {
    if (is_exposed) {
        device_.timelines.find_all_work(work);
    } else {
        usage_.find_all(work);
    }
}

Allocation::~Allocation() {
    const Result<> ended = without_throwing([&]() -> Result<> {
        if (block_) {
            find_work(block_->pending);
        } else if (release_) {
            Points work;
            find_work(work);
            device_.gate.defer(insist([&] { return work.wait(); }));
            device_.gate.defer(release_());
        }
        return success();
    });
    if (!ended) {
        // What still uses the memory is not known, so it must never be used again.
        abandon(block_.release());
        device_.gate.defer(ended);
    }
}

void* Allocation::on_host(void* address) const {
    if (kind_ == MemoryKind::device && !device_.traits.shares_host_memory) {
        return nullptr;
    }
    return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + host_offset);
}

Error belongs_elsewhere(const Allocation& allocation) {
    return fail(ErrorKind::invalid_argument, "a buffer belongs to another device, {}; copy it here",
                allocation.device().info.id);
}

Result<OwnedBytes> allocate(const DeviceMemory& device, const AllocationRequest& request,
                            Timeline* stream) {
    ACCEL_TRY(const auto bytes, byte_size(request.count, request.element_size));
    if (request.alignment > max_alignment) {
        return fail(ErrorKind::invalid_argument, "an alignment of {} is over the limit of {}",
                    request.alignment, max_alignment);
    }
    const MemoryKind kind = request.memory == Memory::device   ? MemoryKind::device
                            : request.memory == Memory::pinned ? MemoryKind::pinned
                                                               : MemoryKind::managed;
    if (kind == MemoryKind::managed) {
        ACCEL_TRY(require(device.info.capabilities.managed_memory, "managed memory", device.info));
    }
    if (bytes == 0) {
        return OwnedBytes{device.gate.share(std::make_unique<Allocation>(device, kind, nullptr),
                                            Drop::never_waits)};
    }
    ACCEL_TRY(device.pool.check_possible(kind, bytes));
    return device.pool.retrying([&]() -> Result<OwnedBytes> {
        ACCEL_TRY(auto block, device.pool.take(kind, bytes, stream));
        void* const address = block->address;
        auto allocation = std::make_unique<Allocation>(device, std::move(block), bytes);
        return OwnedBytes{device.gate.share(std::move(allocation), Drop::never_waits), address,
                          bytes};
    });
}

Result<OwnedBytes> register_host(const DeviceMemory& device, Bytes range) {
    ACCEL_TRY(
        require(device.info.capabilities.registered_memory, "registering memory", device.info));
    if (range.size == 0) {
        return OwnedBytes{};
    }
    ACCEL_TRY(void* address, device.pool.retrying([&] {
        return device.driver.register_host(range.address, range.size);
    }));
    auto allocation = std::make_unique<Allocation>(device, MemoryKind::pinned, [&device, range] {
        return device.driver.unregister_host(range.address);
    });
    allocation->host_offset =
        reinterpret_cast<std::uintptr_t>(range.address) - reinterpret_cast<std::uintptr_t>(address);
    return OwnedBytes{device.gate.share(std::move(allocation)), address, range.size};
}

Result<OwnedBytes> wrap(const DeviceMemory& device, const void* address, std::size_t count,
                        std::size_t element_size, Loan loan) {
    ACCEL_TRY(const auto bytes, byte_size(count, element_size));
    if (address == nullptr && bytes != 0) {
        return fail(ErrorKind::invalid_argument, "a null pointer cannot hold {} elements", count);
    }
    const bool is_borrowed = loan == Loan::borrowed;
    std::function<Result<>()> release;
    if (!is_borrowed) {
        release = []() -> Result<> { return success(); };
    }
    auto allocation = std::make_unique<Allocation>(device, MemoryKind::device, std::move(release));
    allocation->is_exposed = true;
    allocation->is_borrowed = is_borrowed;
    return OwnedBytes{
        device.gate.share(std::move(allocation), is_borrowed ? Drop::never_waits : Drop::may_wait),
        const_cast<void*>(address), bytes};
}

} // namespace accel::detail
