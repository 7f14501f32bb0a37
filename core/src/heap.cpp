#include "heap.hpp"

#include "staging.hpp"
#include "stream_state.hpp"

#include <bit>

namespace accel::detail {
namespace {

constexpr std::size_t default_heap_bytes = std::size_t{256} << 20;

/// Enough that few threads contend for a list, and few enough to zero quickly before each launch.
u64 shard_count(const DeviceInfo& info) {
    const u64 each = info.backend == Backend::cpu ? 4 : 32;
    return std::min<u64>(std::bit_ceil(info.compute_units * each), 4096);
}

} // namespace

Result<> DeviceHeap::empty(Driver& driver, StreamHandle stream) const {
    constexpr std::size_t start = offsetof(Heap, top);
    return driver.fill(stream, block->as<std::byte>() + start, 0, 4, (control_bytes - start) / 4);
}

Result<std::shared_ptr<DeviceHeap>> Heaps::create(HeapOptions options) {
    const DeviceInfo& info = device_.info();
    const std::size_t size =
        options.size != 0 ? options.size : std::min(default_heap_bytes, info.memory / 16);
    const u64 shards = shard_count(info);

    auto heap = std::make_shared<DeviceHeap>();
    heap->is_kept = options.keep;
    heap->capacity = size / heap_alignment * heap_alignment;
    heap->control_bytes = sizeof(Heap) + heap_size_classes * shards * sizeof(u64);
    auto block = device_.pool().take(MemoryKind::device, heap->control_bytes + heap->capacity);
    if (!block) {
        return prefixed("cannot reserve the kernels' heap (Device::set_heap sets its size)",
                        block.error());
    }
    heap->block = std::move(block).value();

    const Heap header{heap->block->as<std::byte>() + heap->control_bytes, heap->capacity, shards, 0,
                      0};
    ACCEL_TRY(device_.staging().now([&](Driver& driver, StreamHandle stream) -> Result<> {
        ACCEL_TRY(driver.copy(
            stream, {heap->block->address, &header, sizeof header, Direction::to_device}));
        return heap->empty(driver, stream);
    }));

    const std::lock_guard lock(mutex_);
    heap->serial = ++last_serial_;
    std::erase_if(heaps_, [](const auto& known) { return known.expired(); });
    heaps_.push_back(heap);
    return heap;
}

Result<std::shared_ptr<DeviceHeap>> Heaps::acquire() {
    const std::lock_guard lock(creation_);
    if (kept_) {
        return kept_;
    }
    ACCEL_TRY(auto heap, create(options()));
    if (heap->is_kept) {
        kept_ = heap;
    }
    return heap;
}

Result<> Heaps::read_high_water(const DeviceHeap& heap) {
    u64 high_water = 0;
    const std::byte* const source = heap.block->as<std::byte>() + offsetof(Heap, high_water);
    ACCEL_TRY(device_.staging().now([&](Driver& driver, StreamHandle stream) {
        return driver.copy(stream, {&high_water, source, sizeof high_water, Direction::to_host});
    }));
    const std::lock_guard lock(mutex_);
    high_water_ = std::max<std::size_t>(high_water_, high_water);
    return success();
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
    ACCEL_TRY(wait_for(device_.all_work()));
    {
        const std::scoped_lock lock(creation_, mutex_);
        options_ = options;
        high_water_ = 0;
        kept_.reset();
    }
    for (const auto& stream : device_.streams()) {
        stream->drop_heap();
    }
    return success();
}

Result<HeapUsage> Heaps::usage() {
    ACCEL_TRY(wait_for(device_.all_work()));
    std::unique_lock lock(mutex_);
    const auto heaps = heaps_;
    lock.unlock();

    std::size_t reserved = 0;
    for (const auto& known : heaps) {
        if (const auto heap = known.lock()) {
            reserved += heap->capacity;
            ACCEL_TRY(read_high_water(*heap));
        }
    }
    lock.lock();
    return HeapUsage{reserved, high_water_};
}

} // namespace accel::detail
