// The few primitives that differ by target. Each target's header defines, in `target`:
//
//   launch                                  the running launch's header
//   index, thread_index, block_index, ...   coordinates and sizes
//   wave_size, lane, ballot, shuffle        wave operations among the lanes of a mask
//   barrier, shared_array, dynamic_shared   block operations
//   joined_lanes                            the lanes that reach a call together
//   running_lanes, converge                 the lanes that happen to run together, for the runtime
//   fence, load, store, update, ...         scoped atomics
//   pause, end_thread
#pragma once

#include <accel/detail/cpu_block.hpp>
#include <accel/scope.hpp>

#include <type_traits>

/// 1 where a file is compiled as host code, and 0 where accel_add_kernels compiles it.
#ifdef ACCEL_DETAIL_KERNEL_PASS
#define ACCEL_HOST 0
#else
#define ACCEL_HOST 1
#endif

namespace accel::detail {

/// As a default argument, the place of the call.
struct Place {
    const char* file;
    u32 line;

    static constexpr Place here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, static_cast<u32>(line)};
    }
};

enum class Update { add, bit_and, bit_or, bit_xor, exchange, min, max };

template <class T>
inline constexpr bool is_bfloat = requires { typename T::IsBFloat16; };

} // namespace accel::detail

/// Between these, every function is inlined on a GPU. A call there costs registers and stack even
/// on a cold path, and an atomic's order must be a constant to cost nothing.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define ACCEL_DETAIL_BEGIN_INLINE                                                                  \
    _Pragma("clang attribute push(__attribute__((always_inline)), apply_to = function)")
#define ACCEL_DETAIL_END_INLINE _Pragma("clang attribute pop")
#else
#define ACCEL_DETAIL_BEGIN_INLINE
#define ACCEL_DETAIL_END_INLINE
#endif

ACCEL_DETAIL_BEGIN_INLINE
#if defined(__NVPTX__)
#include <accel/detail/target_nvptx.hpp>
#elif defined(__AMDGCN__)
#include <accel/detail/target_amdgcn.hpp>
#else
#include <accel/detail/target_cpu.hpp>
#endif

namespace accel::detail::target {

inline u64 block_rank() {
    const Dim3 at = block_index();
    const Dim3 grid = grid_size();
    return (u64{at.z} * grid.y + at.y) * grid.x + at.x;
}

} // namespace accel::detail::target
ACCEL_DETAIL_END_INLINE
