// A thread's position, barriers, and the operations of a warp.
//
// A warp has 32 lanes on every device: each half of a wave of 64 is one.
#pragma once

#include <accel/atomic.hpp>
#include <accel/block.hpp>
#include <accel/detail/cuda/vectors.hpp>
#include <accel/index.hpp>
#include <accel/panic.hpp>
#include <accel/wave.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::dialect {

inline uint3 as_uint3(Dim3 axes) { return {axes.x, axes.y, axes.z}; }

inline u32 warp_lane() { return accel::lane() % 32; }
/// The wave's lane at which this thread's warp starts.
inline u32 warp_start() { return accel::wave_size() == 32 ? 0 : accel::lane() & 32; }
/// HIP's masks have 64 bits, of which a warp's are the lower 32.
inline LaneMask in_wave(u64 mask) { return (mask & 0xffff'ffff) << warp_start(); }

inline u32 vote(u64 mask, bool is_set, Place place) {
    return static_cast<u32>(accel::ballot(is_set, in_wave(mask), place) >> warp_start());
}

inline u32 active_mask(Joining joining, Place place) {
    return static_cast<u32>(target::joined_lanes(joining, place) >> warp_start());
}

enum class Move { to_lane, up, down, butterfly };

/// The value of another lane among the `width` that this one belongs to.
template <Move M, class T>
T move(u64 mask, T value, u32 operand, int width, Place place) {
    const auto lanes = static_cast<u32>(width);
    if (lanes > 32 || !std::has_single_bit(lanes)) [[unlikely]] {
        fail_with(Fault::bad_warp_width, place, static_cast<u64>(width));
    }
    operand %= 32;
#ifdef __NVPTX__
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    const auto members = static_cast<u32>(mask);
    const auto by = static_cast<int>(operand);
    const int segment = (32 - width) << 8;
    for (int& word : words) {
        word = M == Move::to_lane ? __nvvm_shfl_sync_idx_i32(members, word, by, segment | 31)
               : M == Move::up    ? __nvvm_shfl_sync_up_i32(members, word, by, segment)
               : M == Move::down  ? __nvvm_shfl_sync_down_i32(members, word, by, segment | 31)
                                  : __nvvm_shfl_sync_bfly_i32(members, word, by, segment | 31);
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
#else
    const u32 own = warp_lane();
    const u32 first = own & -lanes;
    const u32 from = M == Move::to_lane ? first + operand % lanes
                     : M == Move::up    ? (own >= first + operand ? own - operand : own)
                     : M == Move::down  ? own + operand
                                        : own ^ operand;
    return accel::shuffle(value, warp_start() + (from < first + lanes ? from : own), in_wave(mask),
                          place);
#endif
}

/// Calls `visit(lane, value)` in each lane of the mask, for each of them that has not ended.
template <class T, class Visit>
void for_each_lane(u64 mask, T value, Place place, Visit visit) {
    for (u32 rest = vote(mask, true, place); rest != 0; rest &= rest - 1) {
        const auto from = static_cast<u32>(std::countr_zero(rest));
        visit(from, move<Move::to_lane>(mask, value, from, 32, place));
    }
}

template <class T, class Combine>
T reduce_lanes(u64 mask, T value, Place place, Combine combine) {
    T total = value;
    bool is_first = true;
    for_each_lane(mask, value, place, [&](u32 /*lane*/, T other) {
        total = std::exchange(is_first, false) ? other : static_cast<T>(combine(total, other));
    });
    return total;
}

inline int count_in_block(bool is_set, [[maybe_unused]] Place place) {
#ifdef __NVPTX__
    return static_cast<int>(target::count_at_barrier(is_set));
#else
    int& count = accel::shared<int, 1>(place)[0];
    // Any thread may have ended, so none can be relied on to clear it.
    accel::barrier(place);
    accel::atomic_store<Scope::block>(count, 0);
    accel::barrier(place);
    if (is_set) {
        accel::atomic_add<Scope::block>(count, 1);
    }
    accel::barrier(place);
    return count;
#endif
}

} // namespace accel::detail::dialect

// The macros lead to these, and not to a qualified name, so that `::threadIdx` works too.
inline uint3 accel_detail_thread_index() {
    return accel::detail::dialect::as_uint3(accel::thread_index());
}
inline uint3 accel_detail_block_index() {
    return accel::detail::dialect::as_uint3(accel::block_index());
}
inline dim3 accel_detail_block_size() {
    return accel::detail::dialect::as_uint3(accel::block_size());
}
inline dim3 accel_detail_grid_size() {
    return accel::detail::dialect::as_uint3(accel::grid_size());
}

#define threadIdx accel_detail_thread_index()
#define blockIdx accel_detail_block_index()
#define blockDim accel_detail_block_size()
#define gridDim accel_detail_grid_size()
inline constexpr int warpSize = 32;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

/// The last parameter of each function that waits, for the line in its error.
#define ACCEL_DETAIL_PLACE ::accel::detail::Place place = ::accel::detail::Place::here()
#define ACCEL_DETAIL_DIALECT ::accel::detail::dialect

// clang has a builtin of that name for NVIDIA.
inline void accel_detail_sync_threads(ACCEL_DETAIL_PLACE) { accel::barrier(place); }
#define __syncthreads accel_detail_sync_threads

inline int __syncthreads_count(int vote, ACCEL_DETAIL_PLACE) {
    return ACCEL_DETAIL_DIALECT::count_in_block(vote != 0, place);
}
inline int __syncthreads_or(int vote, ACCEL_DETAIL_PLACE) {
    return ACCEL_DETAIL_DIALECT::count_in_block(vote != 0, place) != 0;
}
inline int __syncthreads_and(int vote, ACCEL_DETAIL_PLACE) {
    return ACCEL_DETAIL_DIALECT::count_in_block(vote == 0, place) == 0;
}

inline void __syncwarp(uint64_t mask = ~0U, [[maybe_unused]] ACCEL_DETAIL_PLACE) {
#if ACCEL_DETAIL_GPU
    accel::detail::target::converge(ACCEL_DETAIL_DIALECT::in_wave(mask));
#else
    ACCEL_DETAIL_DIALECT::vote(mask, true, place);
#endif
}

inline void __threadfence_block() { accel::fence<accel::Scope::block>(); }
inline void __threadfence() { accel::fence<accel::Scope::device>(); }
inline void __threadfence_system() { accel::fence<accel::Scope::system>(); }
inline void __nanosleep(unsigned nanoseconds) { accel::pause(nanoseconds); }
[[noreturn]] inline void __trap(ACCEL_DETAIL_PLACE) { accel::detail::panic_at(place, "__trap"); }

inline unsigned __lane_id() { return ACCEL_DETAIL_DIALECT::warp_lane(); }
inline unsigned __activemask(ACCEL_DETAIL_PLACE) {
    return ACCEL_DETAIL_DIALECT::active_mask(accel::detail::Joining::whoever_is_here, place);
}

inline unsigned __ballot_sync(uint64_t mask, int vote, ACCEL_DETAIL_PLACE) {
    return ACCEL_DETAIL_DIALECT::vote(mask, vote != 0, place);
}
inline int __any_sync(uint64_t mask, int vote, ACCEL_DETAIL_PLACE) {
    return __ballot_sync(mask, vote, place) != 0;
}
inline int __all_sync(uint64_t mask, int vote, ACCEL_DETAIL_PLACE) {
    return __ballot_sync(mask, vote == 0, place) == 0;
}

// HIP's forms have no mask, and are among the lanes that reach them.
#define ACCEL_DETAIL_ARRIVALS                                                                      \
    ACCEL_DETAIL_DIALECT::active_mask(::accel::detail::Joining::all_that_can_come, place)

inline unsigned long long __ballot(int vote, ACCEL_DETAIL_PLACE) {
    return __ballot_sync(ACCEL_DETAIL_ARRIVALS, vote, place);
}
inline int __any(int vote, ACCEL_DETAIL_PLACE) { return __ballot(vote, place) != 0; }
inline int __all(int vote, ACCEL_DETAIL_PLACE) { return __ballot(vote == 0, place) == 0; }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_SHUFFLE(name, Operand, way)                                                   \
    template <class T>                                                                             \
    T name##_sync(uint64_t mask, T value, Operand operand, int width = 32, ACCEL_DETAIL_PLACE) {   \
        return ACCEL_DETAIL_DIALECT::move<ACCEL_DETAIL_DIALECT::Move::way>(                        \
            mask, value, static_cast<unsigned>(operand), width, place);                            \
    }                                                                                              \
    template <class T>                                                                             \
    T name(T value, Operand operand, int width = 32, ACCEL_DETAIL_PLACE) {                         \
        return name##_sync(ACCEL_DETAIL_ARRIVALS, value, operand, width, place);                   \
    }
ACCEL_DETAIL_SHUFFLE(__shfl, int, to_lane)
ACCEL_DETAIL_SHUFFLE(__shfl_up, unsigned, up)
ACCEL_DETAIL_SHUFFLE(__shfl_down, unsigned, down)
ACCEL_DETAIL_SHUFFLE(__shfl_xor, int, butterfly)

#define ACCEL_DETAIL_REDUCE(name, combined)                                                        \
    template <std::integral T>                                                                     \
    auto __reduce_##name##_sync(uint64_t mask, T value, ACCEL_DETAIL_PLACE) {                      \
        return ACCEL_DETAIL_DIALECT::reduce_lanes(mask, +value, place,                             \
                                                  [](auto a, auto b) { return combined; });        \
    }
ACCEL_DETAIL_REDUCE(add, static_cast<uint64_t>(a) + static_cast<uint64_t>(b))
ACCEL_DETAIL_REDUCE(min, b < a ? b : a)
ACCEL_DETAIL_REDUCE(max, a < b ? b : a)
ACCEL_DETAIL_REDUCE(and, a& b)
ACCEL_DETAIL_REDUCE(or, a | b)
ACCEL_DETAIL_REDUCE(xor, a ^ b)
// NOLINTEND(bugprone-macro-parentheses)

#undef ACCEL_DETAIL_REDUCE
#undef ACCEL_DETAIL_SHUFFLE
#undef ACCEL_DETAIL_ARRIVALS

/// Both compare bits.
template <class T>
unsigned __match_any_sync(uint64_t mask, T value, ACCEL_DETAIL_PLACE) {
    static_assert(sizeof(T) <= 8, "a match takes a number");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    unsigned equal = 0;
    ACCEL_DETAIL_DIALECT::for_each_lane(mask, bits, place, [&](unsigned lane, uint64_t other) {
        equal |= other == bits ? 1U << lane : 0;
    });
    return equal;
}

template <class T>
unsigned __match_all_sync(uint64_t mask, T value, int* all_match, ACCEL_DETAIL_PLACE) {
    const unsigned equal = __match_any_sync(mask, value, place);
    *all_match = equal == __ballot_sync(mask, 1, place);
    return *all_match != 0 ? equal : 0;
}

ACCEL_DETAIL_END_INLINE
