// What the CPU backend and a host-compiled kernel know of each other.
#pragma once

#include <accel/detail/wire.hpp>

namespace accel::detail {

/// A point at which a thread waits for others.
struct Meeting {
    enum class Kind { barrier, ballot, shuffle };

    Kind kind;
    const char* file;
    u32 line;
    u64 lanes = 0;
    u32 value = 0;
    u32 from = 0;
    /// Filled in by the scheduler.
    u64 result = 0;
};

/// Interleaves the threads of one block.
class CpuScheduler {
public:
    /// Returns when the others have arrived, or false if they never can.
    virtual bool meet(u64 index, Meeting& meeting) noexcept = 0;
    /// Does not return, and does not unwind.
    virtual void end_thread(u64 index) noexcept = 0;
    /// The block's array for `site`, or null when shared memory is used up.
    virtual void* shared(const void* site, std::size_t bytes, std::size_t alignment) noexcept = 0;

protected:
    ~CpuScheduler() = default;
};

inline constexpr std::size_t cpu_shared_bytes = std::size_t{256} << 10;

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

struct CpuKernel {
    /// Runs the threads from `begin` up to `end`, which the scheduler may lower meanwhile.
    void (*run)(const CpuBlock& block, const void* arguments, u64 begin, const u64& end);
    std::size_t argument_bytes;
};

} // namespace accel::detail
