// NVIDIA. See target.hpp.
#pragma once

#define ACCEL_DETAIL_ENTRY [[clang::nvptx_kernel]]
#define ACCEL_DETAIL_IN_SHARED __attribute__((address_space(3)))

namespace accel::detail::target {

/// The word at that offset in the running launch's header. PTX lets only an entry read its own
/// parameters, so accel-cc decides where each call finds it.
extern "C" u64 accel_header_word(u32 offset) noexcept;

/// Called with a constant by a kernel's own function, it limits each thread's registers, unless
/// that is 0. Left to itself, ptxas may take so many that a multiprocessor holds one block where it
/// could hold three.
extern "C" void accel_limit_registers(u32 registers) noexcept;

inline LaunchHeader launch() {
    u32 shared_bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    const u64 numbers = accel_header_word(offsetof(LaunchHeader, launch));
    return {reinterpret_cast<Context*>(accel_header_word(offsetof(LaunchHeader, context))),
            accel_header_word(offsetof(LaunchHeader, threads)),
            static_cast<u32>(numbers),
            static_cast<u32>(numbers >> 32),
            shared_bytes,
            0};
}

#define ACCEL_DETAIL_REGISTERS(name)                                                               \
    {static_cast<u32>(__nvvm_read_ptx_sreg_##name##_x()),                                          \
     static_cast<u32>(__nvvm_read_ptx_sreg_##name##_y()),                                          \
     static_cast<u32>(__nvvm_read_ptx_sreg_##name##_z())}
inline Dim3 thread_index() { return ACCEL_DETAIL_REGISTERS(tid); }
inline Dim3 block_index() { return ACCEL_DETAIL_REGISTERS(ctaid); }
inline Dim3 block_size() { return ACCEL_DETAIL_REGISTERS(ntid); }
inline Dim3 grid_size() { return ACCEL_DETAIL_REGISTERS(nctaid); }
#undef ACCEL_DETAIL_REGISTERS

inline u32 wave_size() { return 32; }
inline u32 lane() { return static_cast<u32>(__nvvm_read_ptx_sreg_laneid()); }

inline u64 ballot(u64 lanes, bool vote, Place = {}) {
    return __nvvm_vote_ballot_sync(static_cast<u32>(lanes), vote);
}

inline u32 shuffle(u64 lanes, u32 value, u32 from, Place = {}) {
    return static_cast<u32>(__nvvm_shfl_sync_idx_i32(
        static_cast<u32>(lanes), static_cast<int>(value), static_cast<int>(from), 31));
}

/// The lane's own bit changes nothing, but keeps ptxas from taking the mask for the same in every
/// running lane. Groups with different masks do merge, while one of them waits for its leader, and
/// ptxas would then let that group through a shuffle without the leader.
inline u64 running_lanes() { return __nvvm_activemask() | u32{1} << lane(); }
/// Also orders the lanes' memory accesses.
inline void converge(u64 lanes) { __nvvm_bar_warp_sync(static_cast<u32>(lanes)); }
inline void barrier(Place) { __syncthreads(); }
/// A barrier that gives the number of true votes. Only this target has one.
inline u32 count_at_barrier(bool vote) { return static_cast<u32>(__nvvm_bar0_popc(vote)); }

// NOLINTBEGIN(bugprone-branch-clone): it does not compare the text of assembly.
template <Scope S>
void fence(Order order) {
    if (order == Order::seq_cst) {
        if constexpr (S == Scope::block) {
            asm volatile("fence.sc.cta;" ::: "memory");
        } else if constexpr (S == Scope::device) {
            asm volatile("fence.sc.gpu;" ::: "memory");
        } else {
            asm volatile("fence.sc.sys;" ::: "memory");
        }
    } else if (order != Order::relaxed) {
        if constexpr (S == Scope::block) {
            asm volatile("fence.acq_rel.cta;" ::: "memory");
        } else if constexpr (S == Scope::device) {
            asm volatile("fence.acq_rel.gpu;" ::: "memory");
        } else {
            asm volatile("fence.acq_rel.sys;" ::: "memory");
        }
    }
}

/// LLVM's own atomics reach no further than the device, and widen 2 bytes to 4.
template <class T>
bool compare_exchange_system(T* address, T& expected, T desired) {
    T seen;
    if constexpr (sizeof(T) == 2) {
        asm volatile("atom.relaxed.sys.cas.b16 %0, [%1], %2, %3;"
                     : "=h"(seen)
                     : "l"(address), "h"(expected), "h"(desired)
                     : "memory");
    } else if constexpr (sizeof(T) == 4) {
        asm volatile("atom.relaxed.sys.cas.b32 %0, [%1], %2, %3;"
                     : "=r"(seen)
                     : "l"(address), "r"(expected), "r"(desired)
                     : "memory");
    } else {
        asm volatile("atom.relaxed.sys.cas.b64 %0, [%1], %2, %3;"
                     : "=l"(seen)
                     : "l"(address), "l"(expected), "l"(desired)
                     : "memory");
    }
    const bool matched = seen == expected;
    expected = seen;
    return matched;
}

/// For a Half or a BFloat16.
template <class T>
T add_narrow(T* address, T value) {
    T old;
    if constexpr (is_bfloat<T>) {
        asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                     : "=h"(old.bits)
                     : "l"(address), "h"(value.bits)
                     : "memory");
    } else {
        asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                     : "=h"(old.bits)
                     : "l"(address), "h"(value.bits)
                     : "memory");
    }
    return old;
}
// NOLINTEND(bugprone-branch-clone)

/// A generic pointer to shared memory, as instructions for that memory take it.
inline u32 shared_address(const void* pointer) {
    return static_cast<u32>(
        reinterpret_cast<std::uintptr_t>((const void ACCEL_DETAIL_IN_SHARED*)pointer));
}

inline void pause(u32 nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds)); }

[[noreturn]] inline void end_thread() {
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

} // namespace accel::detail::target

#include <accel/detail/target_gpu.hpp>
