// What the CPU backend and a host-compiled kernel know of each other.
#pragma once

#include <accel/detail/wire.hpp>

namespace accel::detail {

/// Why a thread asks which lanes run with it. The first kind is answered first.
enum class Joining : u32 { whoever_is_here, all_that_can_come };

/// One thread's part in a collective operation: a barrier or a wave operation, at which it waits
/// for other threads of its block.
struct Collective {
    /// A `join` has a Joining as its value, and gives the lanes that wait at the same call.
    enum class Kind { barrier, ballot, shuffle, join };

    Kind kind;
    const char* file;
    u32 line;
    u64 lanes = 0;
    u32 value = 0;
    u32 from = 0;
    /// The scheduler fills this in.
    u64 result = 0;
};

/// Why a thread that waited at a collective operation runs again.
enum class Wakeup {
    completed,
    /// The other threads can never arrive, and this one is to report that.
    stuck,
    /// The block has failed, and this thread is to end.
    cancelled,
};

/// Names one array in shared memory, by an address for the call in the source and one for the
/// instance of the function that holds the call.
struct SharedKey {
    const void* call;
    const void* caller;

    bool operator==(const SharedKey&) const = default;
};

inline constexpr u32 cpu_block_threads = 1024;

/// A collective operation of a variant, which runs a block as loops over its threads.
struct SplitCall {
    const char* file;
    u32 line;
    Collective::Kind kind;
    /// If this is 0, the operation is among all the lanes, and SplitThreads::lanes is not written.
    u32 has_lanes;
};

/// Where the threads of such a block wait, by rank, with the fields of their Collectives.
struct SplitThreads {
    /// A position among the variant's calls, from 1 to 63, or 0 for a thread that has ended.
    std::uint8_t call[cpu_block_threads];
    /// The scheduler copies `call` here for each thread that can go on, and writes 0 for the rest.
    std::uint8_t released[cpu_block_threads];
    u32 value[cpu_block_threads];
    u32 from[cpu_block_threads];
    u64 lanes[cpu_block_threads];
    u64 result[cpu_block_threads];
};

struct SplitRelease {
    /// A bit for each call from which some thread can go on.
    u64 calls = 0;
    /// If threads wait and none can go on, the one that is to report that.
    u32 stuck_rank = cpu_block_threads;
};

/// Interleaves the threads of one block. A kernel's threads call it, on the worker that runs them.
class CpuScheduler {
public:
    /// Runs the block's other threads until this one can go on.
    virtual Wakeup wait_at(u64 index, Collective& collective) noexcept = 0;
    /// Ends the calling thread. It does not return, and does not unwind.
    virtual void end_thread(u64 index) noexcept = 0;
    /// Returns the block's array that `key` names, or null when shared memory is used up.
    virtual void* shared(SharedKey key, std::size_t bytes, std::size_t alignment) noexcept = 0;
    /// For a variant, once each thread waits or has ended: completes the operations that can be.
    virtual SplitRelease release(SplitThreads& threads, const SplitCall* calls) noexcept = 0;

protected:
    ~CpuScheduler() = default;
};

inline constexpr std::size_t cpu_shared_bytes = std::size_t{256} << 10;
inline constexpr std::size_t cpu_stack_bytes = std::size_t{1} << 20;

// Each function of a kernel file compares the stack pointer with a limit before it takes its frame
// (see device-lib/src/cpu/stack.cpp). The limit is in the word of the thread's control block that
// glibc keeps for such checks. It is 0, which every frame passes, while no kernel runs.
#ifdef __x86_64__
[[gnu::always_inline]] inline std::uintptr_t stack_limit() {
    std::uintptr_t limit = 0;
    asm volatile("mov %%fs:0x70, %0" : "=r"(limit));
    return limit;
}

[[gnu::always_inline]] inline void set_stack_limit(std::uintptr_t limit) {
    asm volatile("mov %0, %%fs:0x70" : : "r"(limit) : "memory");
}
#else
inline std::uintptr_t stack_limit() { return 0; }
inline void set_stack_limit(std::uintptr_t /*limit*/) {}
#endif

struct CpuBlock {
    LaunchHeader header{};
    Dim3 grid;
    Dim3 size;
    Dim3 position{0, 0, 0};
    u32 wave_size = 32;
    /// The index of the block's first thread.
    u64 first = 0;
    void* dynamic_shared = nullptr;
    CpuScheduler* scheduler = nullptr;
};

struct CpuThread {
    const CpuBlock* block;
    /// Not the type of a u64, so that a store to it cannot alias the end of the loop over threads.
    unsigned long long index;
};

/// A kernel file's own copy of the device library.
struct CpuRuntime {
    /// Fails the block's launch, as a panic in its first thread would, and returns. It needs no
    /// fiber and allocates nothing.
    void (*fail_launch)(const CpuBlock& block, Fault fault, u64 a) noexcept;

    // With these, host code that a kernel calls acts as that kernel's thread.
    CpuThread& (*this_thread)() noexcept;
    u64 (*wait_at)(Collective collective);
    void* (*shared_array)(std::size_t bytes, std::size_t alignment, SharedKey key, const char* file,
                          u32 line);
    /// Neither returns.
    void (*fail)(Fault fault, const char* file, u32 line, u64 a, u64 b);
    void (*panic)(const char* text, std::size_t length, const char* file, u32 line);
    /// Null unless the kernels themselves are host code, as lambdas are.
    void (*print)(const char* text, std::size_t length);
};

struct CpuKernel {
    /// Runs the threads from `begin` up to `end`, which the scheduler may lower meanwhile. A
    /// variant that interleaves its threads runs either the whole block or nothing, so a thread
    /// that fails there ends its block.
    void (*run)(const CpuBlock& block, const void* arguments, u64 begin, const u64& end);
    std::size_t argument_bytes;
    const CpuRuntime* runtime;
};

} // namespace accel::detail
