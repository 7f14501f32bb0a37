// The heap: a bump allocator, with lock-free lists of freed blocks by size class and shard.
//
// This file's presence says that a kernel needs a heap. A GPU build looks for heap_allocate and
// heap_free, and a CPU build for the marker.
#include "heap.hpp"
#include "heap_block.hpp"

#include <accel/detail/fault.hpp>

#if !ACCEL_DETAIL_GPU
#include <malloc.h>

extern "C" const char accel_uses_heap = 1;
#endif

namespace accel::detail {
namespace {

/// How many of a class's lists this target uses.
u32 shard_count(const Heap& heap) {
    constexpr u64 most = ACCEL_DETAIL_GPU ? 1 << 24 : 64;
    return static_cast<u32>(heap.shards < most ? heap.shards : most);
}

u32 own_shard(const Heap& heap) {
#if ACCEL_DETAIL_GPU
    const u64 owner = target::index();
#else
    // By worker, so that each thread reuses the memory of the one that ran before it.
    const u64 owner = reinterpret_cast<u64>(&target::cpu_thread) * 0x9e37'79b9'7f4a'7c15 >> 58;
#endif
    return static_cast<u32>(owner) & (shard_count(heap) - 1);
}

/// A list's head holds a link in its low half, and in its high half a count of changes, which
/// defeats a stale compare-and-swap.
u64& free_list(Heap& heap, u32 size_class, u32 shard) {
    return reinterpret_cast<u64*>(&heap + 1)[size_class * heap.shards + shard];
}

u64 changed(u64 head, u64 link) { return ((head >> 32) + 1) << 32 | static_cast<u32>(link); }

Block pop(const Heap& heap, u64& list) {
    while (static_cast<u32>(atomic_load(list)) != 0) {
        u64 head = atomic_load(list, Order::acquire);
        const u64 link = static_cast<u32>(head);
        const Block block(heap.memory + link * heap_alignment);
        if (link != 0 && atomic_compare_exchange(list, head, changed(head, block.value()))) {
            return block;
        }
    }
    return {};
}

void push(const Heap& heap, u64& list, Block block) {
    const auto link = static_cast<u64>(block.data() - heap.memory) / heap_alignment;
    u64 head = atomic_load(list);
    do {
        block.set_value(static_cast<u32>(head));
    } while (!atomic_compare_exchange(list, head, changed(head, link), Order::release));
}

constexpr u64 no_room = ~u64{0};

void note_high_water(Heap& heap, u64 top) {
    if (top > atomic_load(heap.high_water)) {
        atomic_max(heap.high_water, top);
    }
}

/// An addition that overshoots leaves `top` beyond the capacity, where every later one fails too.
/// So the one that crossed the end can undo them all.
u64 reserve_by_adding(Heap& heap, u64 bytes) {
    // Reading `top` contends with the additions, so it is checked first only near the end.
    const bool is_near_end = atomic_load(heap.high_water) + bytes > heap.capacity / 2;
    if (is_near_end && atomic_load(heap.top) + bytes > heap.capacity) {
        return no_room;
    }
    const u64 start = atomic_add(heap.top, bytes);
    if (start + bytes <= heap.capacity) {
        note_high_water(heap, start + bytes);
        return start;
    }
    if (start <= heap.capacity) {
        atomic_store(heap.top, start);
    }
    return no_room;
}

/// Fails only if the bytes really do not fit.
u64 reserve_exactly(Heap& heap, u64 bytes) {
    for (;;) {
        u64 start = atomic_load(heap.top);
        if (start > heap.capacity) {
            target::pause(200);
        } else if (start + bytes > heap.capacity) {
            return no_room;
        } else if (atomic_compare_exchange(heap.top, start, start + bytes)) {
            note_high_water(heap, start + bytes);
            return start;
        }
    }
}

/// One atomic for all the running lanes, after one pass for each distinct size among them.
Block bump(Heap& heap, u32 size_class) {
    require_stack_room();
    const Peers peers;
    u64 total = 0;
    u64 offset = 0;
    for (u64 rest = peers.mask(); rest != 0;) {
        const u32 next =
            target::shuffle(peers.mask(), size_class, static_cast<u32>(std::countr_zero(rest)));
        const u64 alike = target::ballot(peers.mask(), size_class == next);
        if (size_class == next) {
            offset = total + Peers::rank_in(alike) * block_bytes(next);
        }
        total += static_cast<u32>(std::popcount(alike)) * block_bytes(next);
        rest &= ~alike;
    }
    u64 start = peers.from_leader(peers.leads() ? reserve_by_adding(heap, total) : 0);
    start = start != no_room ? start + offset : reserve_exactly(heap, block_bytes(size_class));
    return start != no_room ? Block(heap.memory + start + header_bytes) : Block();
}

/// Takes any free block that is large enough, and raises `size_class` to that block's.
Block steal(Heap& heap, u32& size_class, u32 shard) {
    const u32 shards = shard_count(heap);
    for (; size_class < heap_size_classes; ++size_class) {
        const u64 freed = atomic_load(heap.freed_classes[size_class / 64]) >> size_class % 64;
        if (freed == 0) {
            size_class |= 63;
        }
        for (u32 i = 0; (freed & 1) != 0 && i < shards; ++i) {
            if (const Block block = pop(heap, free_list(heap, size_class, shard ^ i))) {
                return block;
            }
        }
    }
    return {};
}

Block take_block(Heap& heap, u64 bytes) {
    u32 size_class = class_of(bytes);
    const u32 shard = own_shard(heap);
    Block block = pop(heap, free_list(heap, size_class, shard));
    if (!block) {
        block = bump(heap, size_class);
    }
    if (!block) {
        block = steal(heap, size_class, shard);
    }
    if (block) {
        block.set_label({Block::State::live, size_class & 0xff, shard & 0xff'ffff});
        set_accessible(block.data() - header_bytes, block_bytes(size_class), false);
    }
    return block;
}

Heap* current_heap() { return in_launch() ? target::launch().context->heap : nullptr; }

u64 offset_in(const Heap& heap, const void* address) {
    return reinterpret_cast<u64>(address) - reinterpret_cast<u64>(heap.memory);
}

#if !ACCEL_DETAIL_GPU
/// Static initialisers and the precompiled parts of libstdc++ allocate from the host.
bool belongs_to_host(const Heap* heap, const void* address) {
    return reinterpret_cast<u64>(address) % alignof(void*) == 0 &&
           (heap == nullptr || offset_in(*heap, address) >= heap->capacity);
}
#endif

/// The live block that was handed out as `address`.
Block block_at(const Heap* heap, void* address) {
    const u64 offset = heap != nullptr ? offset_in(*heap, address) : 0;
    if (offset >= header_bytes && offset < heap->capacity && offset % heap_alignment == 0) {
        Block block(static_cast<std::byte*>(address));
        if (block.label().state == Block::State::inner && block.value() < offset) {
            block = Block(block.data() - block.value());
        }
        if (block.label().state == Block::State::live) {
            return block;
        }
    }
    fail_with(Fault::bad_free, nowhere, reinterpret_cast<u64>(address));
}

} // namespace

[[gnu::noinline]] void* heap_allocate(std::size_t bytes, std::size_t alignment) {
    alignment = alignment > heap_alignment ? alignment : heap_alignment;
#if !ACCEL_DETAIL_GPU
    if (!in_launch()) {
        return host_allocate(bytes, alignment);
    }
#endif
    Heap* const heap = current_heap();
    const u64 padding = alignment - heap_alignment;
    bytes = bytes > 0 ? bytes : 1;
    if (heap == nullptr || bytes > heap->capacity || padding > heap->capacity - bytes) {
        return nullptr;
    }
    const Block block = take_block(*heap, bytes + padding);
    if (!block) {
        return nullptr;
    }
    const u64 distance = (0 - reinterpret_cast<u64>(block.data())) & (alignment - 1);
    const Block aligned(block.data() + distance);
    block.set_value(distance + bytes);
    if (distance != 0) {
        aligned.set_label({Block::State::inner, 0, 0});
        aligned.set_value(distance);
    }
    set_accessible(aligned.data(), bytes, true);
    return aligned.data();
}

[[gnu::noinline]] void heap_free(void* address) {
    if (address == nullptr) {
        return;
    }
    Heap* const heap = current_heap();
#if !ACCEL_DETAIL_GPU
    if (belongs_to_host(heap, address)) {
        host_free(address);
        return;
    }
#endif
    const Block block = block_at(heap, address);
    Block::Label label = block.label();
    label.state = Block::State::free;
    block.set_label(label);
    if (block.data() != address) {
        Block(static_cast<std::byte*>(address)).set_label(label);
    }
    set_accessible(block.data(), block_bytes(label.size_class) - header_bytes, false);

    u64& freed = heap->freed_classes[label.size_class / 64];
    if (const u64 bit = u64{1} << label.size_class % 64; (atomic_load(freed) & bit) == 0) {
        atomic_or(freed, bit);
    }
    push(*heap, free_list(*heap, label.size_class, label.shard), block);
}

std::size_t heap_size_of(void* address) {
    const Heap* const heap = current_heap();
#if !ACCEL_DETAIL_GPU
    if (belongs_to_host(heap, address)) {
        return malloc_usable_size(address);
    }
#endif
    const Block block = block_at(heap, address);
    return block.value() - static_cast<u64>(static_cast<std::byte*>(address) - block.data());
}

} // namespace accel::detail
