// What the parts of the runtime share.
#pragma once

#include <accel/atomic.hpp>
#include <accel/detail/fault.hpp>

#include <bit>

/// For what must leave no symbol behind on a GPU, such as the names that ptxas keeps for the
/// driver's own functions.
#if ACCEL_DETAIL_GPU
#define ACCEL_DETAIL_GPU_INLINE [[gnu::always_inline]]
#else
#define ACCEL_DETAIL_GPU_INLINE
#endif

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail {

/// For failures inside the runtime, which cannot see their caller's line.
inline constexpr Place nowhere{"", 0};

/// Orders for a wait that only guards later stores. A GPU never stores ahead of a branch, so it
/// can spare the fences.
inline constexpr Order guard_acquire = ACCEL_DETAIL_GPU ? Order::relaxed : Order::acquire;
inline constexpr Order guard_release = ACCEL_DETAIL_GPU ? Order::relaxed : Order::release;

#if !ACCEL_DETAIL_GPU
namespace target {
extern __thread CpuThread cpu_thread;
}

/// See CpuRuntime::fail_launch.
void fail_launch(const CpuBlock& block, Fault fault, u64 a) noexcept;
#endif

/// False while the CPU runs a kernel file's static initialisers.
inline bool in_launch() {
#if ACCEL_DETAIL_GPU
    return true;
#else
    return target::cpu_thread.block != nullptr;
#endif
}

#if ACCEL_DETAIL_GPU
inline void require_stack_room() {}
#else
/// Fails the calling thread, whose next frame does not fit its stack.
extern "C" [[noreturn]] void accel_stack_overflow();

/// Comes before a thread takes something that others wait for, such as a ticket. A thread whose
/// stack is nearly full then fails here, and never while it holds that thing.
inline void require_stack_room() {
    constexpr std::uintptr_t room = 8 << 10;
    if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - room < stack_limit()) {
        accel_stack_overflow();
    }
}
#endif

/// The lanes that happen to run together, which let one of them act for all.
class Peers {
public:
    [[nodiscard]] u64 mask() const { return mask_; }
    [[nodiscard]] u32 count() const { return static_cast<u32>(std::popcount(mask_)); }
    /// How many of `lanes` come before this one.
    [[nodiscard]] static u32 rank_in(u64 lanes) {
        return static_cast<u32>(std::popcount(lanes & ((u64{1} << target::lane()) - 1)));
    }
    [[nodiscard]] u32 rank() const { return rank_in(mask_); }
    [[nodiscard]] bool leads() const { return rank() == 0; }

    [[nodiscard]] u64 from_leader(u64 value) const {
        const auto leader = static_cast<u32>(std::countr_zero(mask_));
        const u32 low = target::shuffle(mask_, static_cast<u32>(value), leader);
        return u64{target::shuffle(mask_, static_cast<u32>(value >> 32), leader)} << 32 | low;
    }

private:
    u64 mask_ = target::running_lanes();
};

} // namespace accel::detail

ACCEL_DETAIL_END_INLINE
