// The memory that kernels and the host share: launch headers, text, faults, host calls and the
// heap. Device-lib and core both include this, on every backend.
//
// Counters that need read-modify-write live in device memory. Host memory is only stored to and
// loaded from, one way each word, because many machines have no atomics across the bus.
#pragma once

#include <accel/dim3.hpp>

#include <cstddef>
#include <cstdint>

namespace accel::detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// A queue of fixed-size slots in host memory. A writer takes a ticket, waits until the host has
/// read the slot's last use, fills it, and stores ticket + 1 in its first word.
struct Ring {
    u64 next_ticket;
    /// A copy of `*read` that spares most writers a trip over the bus.
    u64 known_read;
    const u64* read;
    u64* slots;
    /// A power of two.
    u32 slot_count;
    u32 slot_words;
};

// Text. A message is a sequence of words that a thread sends in fragments. One slot carries a
// fragment from each of several lanes, interleaved so that a wave's stores are contiguous:
// word k of lane r is at slot[text_header_words + k * lanes + r].
inline constexpr u32 text_header_words = 8;
inline constexpr u32 text_lanes_word = 1;
inline constexpr u32 text_launch_word = 2;
/// A fragment's first word is its thread's index << 8, these flags, and its count of further words.
inline constexpr u32 fragment_words = 16;
inline constexpr u64 fragment_starts = 0x40;
inline constexpr u64 fragment_ends = 0x80;
inline constexpr u64 fragment_count_mask = 0x3f;

/// A message is one item. An item's first word is its tag, with a payload from bit 8 up.
enum class Item : std::uint8_t {
    boolean = 1, // Up to float32, the payload is the value.
    character,
    int32,
    uint32,
    float32,
    int64, // The value follows, low word first.
    uint64,
    float64,
    pointer,
    int128,
    uint128,
    text,     // The payload is a length; the bytes follow, padded to whole words.
    format,   // The payload is length << 8 | arguments; the bytes follow, then the arguments.
    line,     // As format, with a newline after it.
    c_format, // As text, then one item for each value that printf's format asks for.
    list,     // From here on, the payload counts the items that follow.
    tuple,
    optional,
    complex,
};

enum class Fault : u32 {
    message,
    index_out_of_range, // a: the index, b: the size
    part_out_of_range,  // a: the end of the part, b: the size
    heap_exhausted,     // a: the request, b: the heap's size
    bad_free,           // a: the address
    host_call_failed,   // a: the function
    stuck_barrier,
    stuck_wave,
    shared_exhausted, // a: the bytes needed, b: the limit
    stack_overflow,   // a: the stack's size
    static_cycle,
    out_of_memory,   // a: the size of a stack
    unsound_variant, // a: the index, b: the size
    view_not_captured,
    no_order,
    abandoned,
    partial_vector, // a: the span's size, b: the vector's
    unaligned,      // a: the address, b: the alignment
    partial_wave,   // a: the threads, b: the wave's size
    not_cooperative,
    stuck_grid,
    bad_warp_width, // a: the width
    wrong_texel,
};

/// A slot of the fault ring. Only the first thread of a launch to fail writes one. The message is
/// written after the slot is published, so the host reads it only once that launch has ended.
struct FaultRecord {
    u64 published;
    u32 launch;
    u32 kernel;
    Dim3 block;
    Dim3 thread;
    Fault fault;
    u32 line;
    u64 a;
    u64 b;
    /// May exceed the room, when the message was cut short.
    u64 message_words;
    char file[440];
    u64 message[448];
};
static_assert(sizeof(FaultRecord) == 4096);

// Host calls. Each word holds 32 bits of data under a tag that names the round, so no word needs
// a fence to order it against another, and a call costs one trip each way.
inline constexpr u32 mailbox_count = 256;
inline constexpr u32 max_call_bytes = 256;
inline constexpr u32 call_failed_tag = 0x8000'0000;

constexpr u32 call_tag(u64 ticket) {
    return static_cast<u32>(ticket / mailbox_count % (call_failed_tag - 1)) + 1;
}

struct Mailbox {
    /// The function's number, then its arguments.
    alignas(128) u64 request[1 + max_call_bytes / 4];
    /// At least one word, whose tag says whether the call failed.
    alignas(128) u64 reply[max_call_bytes / 4];
};

struct Calls {
    u64 next_ticket;
    Mailbox* mailboxes;
    /// For each mailbox, how many calls have finished with it.
    u64* rounds;
};

inline constexpr u32 heap_alignment = 16;
inline constexpr u32 heap_size_classes = 128;
/// A free list links blocks by 32-bit offsets in units of heap_alignment.
inline constexpr u64 max_heap_bytes = u64{heap_alignment} << 32;

/// Zeroing everything from `top` to the end of the free lists empties the heap.
struct Heap {
    std::byte* memory;
    u64 capacity;
    /// A power of two. Each size class has this many free lists, to spread contention.
    u64 shards;
    u64 high_water;
    alignas(128) u64 top;
    /// A bit for each size class that has had a block freed, which shortens a search of the lists.
    u64 freed_classes[heap_size_classes / 64] = {};
    // Followed by u64 free_lists[heap_size_classes][shards].
};

/// It is zeroed before each cooperative launch.
struct GridBarrier {
    /// The blocks' additions sum to 2^31, so the top bit changes when the last one arrives.
    u32 arrivals;
    /// Only the CPU counts these.
    u32 ended_blocks;
};

/// One stream's services, in device memory. `text`, `calls` and `heap` are filled in before the
/// first kernel that can use them.
struct Context {
    Ring faults;
    /// The last launch that failed.
    u32 failed_launch;
    /// The number of the graph replay that is running.
    u32 replay;
    Heap* heap;
    /// The last kernel that failed, which tells apart the launches of one graph replay.
    u32 failed_kernel;
    alignas(128) GridBarrier grid;
    alignas(128) Ring text;
    alignas(128) Calls calls;
};

inline constexpr u32 cooperative_flag = 1U << 31;

/// The last parameter of every accel kernel.
struct LaunchHeader {
    Context* context;
    /// Threads from here on return at once.
    u64 threads;
    /// The launch's number in its stream, or 0 inside a graph.
    u32 launch;
    /// The kernel's number, with cooperative_flag if all its blocks run at once.
    u32 kernel;
    u32 shared_bytes;
    /// For a variant in which each thread does the work of several: the blocks that the launch
    /// asked for along that axis.
    u32 blocks_asked;
};

/// What a kernel can ask about its launch. Each with an axis is followed by those for y and z.
enum class Quantity : u32 {
    block_size,
    grid_size = block_size + 3,
    threads = grid_size + 3,
    shared_bytes,
    // The rest differ between threads.
    thread_index,
    block_index = thread_index + 3,
    /// block_index * block_size + thread_index.
    global_index = block_index + 3,
    index = global_index + 3,
    thread_rank,
    block_rank,
    /// 0 in the threads that only fill up the last block of a launch, and else 1.
    is_launched,
};

inline constexpr std::size_t launch_wide_quantities = static_cast<u32>(Quantity::thread_index);

constexpr Quantity along(Quantity x, u32 axis) {
    return static_cast<Quantity>(static_cast<u32>(x) + axis);
}

} // namespace accel::detail
