// AMD. See target.hpp.
#pragma once

#define ACCEL_DETAIL_ENTRY [[clang::amdgpu_kernel]]
#define ACCEL_DETAIL_IN_SHARED __attribute__((address_space(3)))

namespace accel::detail::target {

template <class T>
T read_constant(const void __attribute__((address_space(4))) * base, long offset) {
    using Bytes = const char __attribute__((address_space(4)))*;
    // NOLINTNEXTLINE(bugprone-casting-through-void)
    return *(const T __attribute__((address_space(4)))*)((Bytes)base + offset);
}

/// The hidden arguments, which every function can find, start where the last parameter ends.
template <class T>
T hidden(long offset) {
    return read_constant<T>(__builtin_amdgcn_implicitarg_ptr(), offset);
}

inline LaunchHeader launch() {
    constexpr long at = -long{sizeof(LaunchHeader)};
    return {hidden<Context*>(at + long{offsetof(LaunchHeader, context)}),
            hidden<u64>(at + long{offsetof(LaunchHeader, threads)}),
            hidden<u32>(at + long{offsetof(LaunchHeader, launch)}),
            hidden<u32>(at + long{offsetof(LaunchHeader, kernel)}),
            hidden<u32>(at + long{offsetof(LaunchHeader, shared_bytes)}),
            0};
}

inline Dim3 thread_index() {
    return {__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
            __builtin_amdgcn_workitem_id_z()};
}

inline Dim3 block_index() {
    return {__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
            __builtin_amdgcn_workgroup_id_z()};
}

#if ACCEL_DETAIL_CODE_OBJECT >= 5
inline Dim3 block_size() {
    return {hidden<std::uint16_t>(12), hidden<std::uint16_t>(14), hidden<std::uint16_t>(16)};
}

inline Dim3 grid_size() { return {hidden<u32>(0), hidden<u32>(4), hidden<u32>(8)}; }
#else
// Version 4 has the sizes only in the dispatch packet, which counts the grid in threads.
template <class T>
u32 packet(long offset) {
    return read_constant<T>(__builtin_amdgcn_dispatch_ptr(), offset);
}

inline Dim3 block_size() {
    return {packet<std::uint16_t>(4), packet<std::uint16_t>(6), packet<std::uint16_t>(8)};
}

inline Dim3 grid_size() {
    const Dim3 block = block_size();
    return {packet<u32>(12) / block.x, packet<u32>(16) / block.y, packet<u32>(20) / block.z};
}
#endif

inline u32 wave_size() { return ACCEL_DETAIL_WAVE_SIZE; }

inline u32 lane() {
    const u32 low = __builtin_amdgcn_mbcnt_lo(~0U, 0);
    return ACCEL_DETAIL_WAVE_SIZE == 64 ? __builtin_amdgcn_mbcnt_hi(~0U, low) : low;
}

inline u64 ballot(u64 lanes, bool vote, Place = {}) {
#if ACCEL_DETAIL_WAVE_SIZE == 64
    return __builtin_amdgcn_ballot_w64(vote) & lanes;
#else
    return __builtin_amdgcn_ballot_w32(vote) & lanes;
#endif
}

inline u32 shuffle(u64, u32 value, u32 from, Place = {}) {
    return static_cast<u32>(
        __builtin_amdgcn_ds_bpermute(static_cast<int>(from * 4), static_cast<int>(value)));
}

inline u64 running_lanes() { return ballot(~u64{0}, true); }

/// Lanes run in step, so this only keeps the compiler from moving or splitting code around it.
inline void converge(u64) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
}

inline void barrier(Place) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The builtin takes only literals, not even a template's parameter.
#define ACCEL_DETAIL_FENCE(scope)                                                                  \
    (order == Order::acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)                   \
     : order == Order::release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope)                   \
                               : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope))
template <Scope S>
void fence(Order order) {
    if (order == Order::relaxed) {
        return;
    }
    if constexpr (S == Scope::block) {
        ACCEL_DETAIL_FENCE("workgroup");
    } else if constexpr (S == Scope::device) {
        ACCEL_DETAIL_FENCE("agent");
    } else {
        ACCEL_DETAIL_FENCE("");
    }
}
#undef ACCEL_DETAIL_FENCE

inline void pause(u32 nanoseconds) {
    // Each unit is 64 cycles.
    if (nanoseconds > 1000) {
        __builtin_amdgcn_s_sleep(127);
    } else {
        __builtin_amdgcn_s_sleep(1);
    }
}

/// Ends the whole wave: its lanes share one program counter.
[[noreturn]] inline void end_thread() { __builtin_amdgcn_endpgm(); }

} // namespace accel::detail::target

#include <accel/detail/target_gpu.hpp>
