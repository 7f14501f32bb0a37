#include "services/heaps.hpp"

#include <bit>

namespace accel::detail {
namespace {

constexpr std::size_t default_heap_bytes = std::size_t{256} << 20;

/// Enough that few threads contend for a list, and few enough to zero quickly before each launch.
u64 shard_count(const DeviceMemory& device) {
    const u64 groups = u64{device.info.compute_units} * device.traits.groups_per_compute_unit;
    return std::min<u64>(std::bit_ceil(groups), 4096);
}

} // namespace

Result<> HeapLease::empty(QueueDriver& driver, StreamHandle stream) const {
    constexpr std::size_t start = offsetof(Heap, top);
    return driver.fill(stream, address + start, 0, 4, (control_bytes - start) / 4);
}

std::optional<HeapLease> Heaps::lease_existing(Point work, std::uint64_t preferred) {
    const auto is_no_obstacle = [&](const Point& user) {
        return user.timeline == work.timeline || user.has_ended();
    };
    const std::lock_guard lock(mutex_);
    Entry* chosen = nullptr;
    for (const auto& heap : heaps_) {
        if ((chosen == nullptr || heap->lease.serial == preferred) &&
            (heap->lease.is_kept || std::ranges::all_of(heap->users, is_no_obstacle))) {
            chosen = heap.get();
        }
    }
    if (chosen == nullptr) {
        return std::nullopt;
    }
    chosen->users.add(work);
    return chosen->lease;
}

Result<> Heaps::poll_users() {
    Points users;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& heap : heaps_) {
            heap->users.forget_ended();
            std::ranges::for_each(heap->users, [&](Point user) { users.add(user); });
        }
    }
    return users.poll();
}

Result<HeapLease> Heaps::lease(Point work, std::uint64_t preferred) {
    if (const auto existing = lease_existing(work, preferred)) [[likely]] {
        return *existing;
    }
    const std::lock_guard lock(creation_);
    ACCEL_TRY(poll_users());
    const auto existing = lease_existing(work, preferred);
    return existing ? *existing : create(work);
}

Result<HeapLease> Heaps::create(Point work) {
    const HeapOptions wanted = options();
    const std::size_t size =
        wanted.size != 0 ? wanted.size : std::min(default_heap_bytes, device_.info.memory / 16);
    const u64 shards = shard_count(device_);

    const auto heap = std::make_shared<Entry>();
    HeapLease& lease = heap->lease;
    lease.is_kept = wanted.keep;
    lease.control_bytes = sizeof(Heap) + heap_size_classes * shards * sizeof(u64);
    heap->capacity = size / heap_alignment * heap_alignment;
    auto block = device_.pool.take(MemoryKind::device, lease.control_bytes + heap->capacity);
    if (!block) {
        return prefixed("cannot reserve the kernels' heap (Device::set_heap sets its size)",
                        block.error());
    }
    heap->block = std::move(block).value();
    lease.address = heap->block->as<std::byte>();

    const Heap header{lease.address + lease.control_bytes, heap->capacity, shards, 0, 0};
    ACCEL_TRY(device_.staging.send(lease.address, &header, sizeof header));
    ACCEL_TRY(device_.staging.now(
        [&](QueueDriver& driver, StreamHandle stream) { return lease.empty(driver, stream); }));
    heap->users.add(work);

    const std::lock_guard lock(mutex_);
    lease.serial = ++last_serial_;
    heaps_.push_back(heap);
    return lease;
}

Result<> Heaps::read_high_water(const Entry& heap) {
    u64 high_water = 0;
    const std::byte* const source = heap.lease.address + offsetof(Heap, high_water);
    ACCEL_TRY(device_.staging.now([&](QueueDriver& driver, StreamHandle stream) {
        return driver.copy(stream, {&high_water, source, sizeof high_water, Direction::to_host});
    }));
    const std::lock_guard lock(mutex_);
    high_water_ = std::max<std::size_t>(high_water_, high_water);
    return success();
}

Result<> Heaps::release(FunctionRef<bool(const Entry&)> is_chosen) {
    Entries released;
    {
        const std::lock_guard lock(mutex_);
        released.reserve(heaps_.size());
        std::erase_if(heaps_, [&](const std::shared_ptr<Entry>& heap) {
            const bool goes = is_chosen(*heap) && !heap->lease.is_kept &&
                              std::ranges::all_of(heap->users, &Point::has_ended);
            if (goes) {
                released.push_back(heap);
            }
            return goes;
        });
    }
    FirstError first;
    for (const auto& heap : released) {
        first.note(read_high_water(*heap));
    }
    return first.result();
}

Result<> Heaps::release_idle() {
    ACCEL_TRY(poll_users());
    return release([](const Entry&) { return true; });
}

Result<> Heaps::release_if_idle(std::uint64_t serial) {
    return release([serial](const Entry& heap) { return heap.lease.serial == serial; });
}

HeapOptions Heaps::options() {
    const std::lock_guard lock(mutex_);
    return options_;
}

Result<> Heaps::configure(HeapOptions options) {
    if (options.size >= max_heap_bytes) {
        return fail(ErrorKind::invalid_argument, "a heap of {} is too large: it must be under {}",
                    size_text(options.size), size_text(max_heap_bytes));
    }
    ACCEL_TRY(device_.timelines.finish_all());
    Entries retired;
    {
        const std::scoped_lock lock(creation_, mutex_);
        options_ = options;
        high_water_ = 0;
        retired.swap(heaps_);
    }
    // Other threads may have launched since the wait.
    FirstError first;
    for (const auto& heap : retired) {
        first.note(heap->users.wait());
        std::swap(heap->block->pending, heap->users);
    }
    return first.result();
}

Result<HeapUsage> Heaps::usage() {
    ACCEL_TRY(device_.timelines.finish_all());
    std::unique_lock lock(mutex_);
    const Entries heaps = heaps_;
    lock.unlock();

    std::size_t reserved = 0;
    for (const auto& heap : heaps) {
        reserved += heap->capacity;
        ACCEL_TRY(read_high_water(*heap));
    }
    lock.lock();
    return HeapUsage{reserved, high_water_};
}

} // namespace accel::detail
