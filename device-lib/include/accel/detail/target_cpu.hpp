// The CPU. See target.hpp.
//
// Host code compiles this header too. What is only declared here is defined twice: by device-lib,
// privately for each kernel file, and by core, where it acts as the thread of the kernel that
// called it, or else as a launch of one thread.
#pragma once

#include <accel/detail/cpu_block.hpp>

#include <type_traits>

#define ACCEL_DETAIL_GPU 0

namespace accel::detail::target {

/// In position-independent code GCC finds a thread-local's address anew in each turn of a loop, but
/// it hoists this call.
[[gnu::const]] CpuThread& this_thread() noexcept;

/// Returns the operation's result once the other threads have arrived.
u64 wait_at(Collective collective);
[[noreturn]] void end_thread();
void pause(u32 nanoseconds);

inline LaunchHeader launch() { return this_thread().block->header; }
inline u64 index() { return this_thread().index; }
inline u32 thread_rank() { return static_cast<u32>(index() - this_thread().block->first); }
inline Dim3 block_index() { return this_thread().block->position; }
inline Dim3 block_size() { return this_thread().block->size; }
inline Dim3 grid_size() { return this_thread().block->grid; }

inline Dim3 thread_index() {
    const Dim3 size = block_size();
    const u32 rank = thread_rank();
    return {rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
}

#ifdef ACCEL_DETAIL_CPU_MARKERS

// accel-cc compiles the file again this way, and makes the CPU's variants of these calls.
extern "C" {
u32 accel_quantity32(Quantity quantity) noexcept;
bool accel_has_wide_waves() noexcept;
void* accel_block_memory() noexcept;
u64 accel_wait(Collective::Kind kind, const char* file, u32 line, u64 lanes, u32 value,
               u32 from) noexcept;
}

inline u32 wave_size() { return accel_has_wide_waves() ? 64 : 32; }
inline u32 lane() { return accel_quantity32(Quantity::thread_rank) & (wave_size() - 1); }

inline u64 ballot(u64 lanes, bool vote, Place place) {
    return accel_wait(Collective::Kind::ballot, place.file, place.line, lanes, vote ? 1U : 0U, 0);
}

inline u32 shuffle(u64 lanes, u32 value, u32 from, Place place) {
    return static_cast<u32>(
        accel_wait(Collective::Kind::shuffle, place.file, place.line, lanes, value, from));
}

inline void barrier(Place place) {
    accel_wait(Collective::Kind::barrier, place.file, place.line, ~u64{0}, 0, 0);
}

inline void* dynamic_shared() { return accel_block_memory(); }
void* shared_array(std::size_t bytes, std::size_t alignment, SharedKey key, Place place) noexcept
    asm("accel_shared_array");

#else

inline u32 wave_size() { return this_thread().block->wave_size; }
inline u32 lane() { return thread_rank() & (wave_size() - 1); }

inline u64 ballot(u64 lanes, bool vote, Place place) {
    return wait_at({Collective::Kind::ballot, place.file, place.line, lanes, vote ? 1U : 0U});
}

inline u32 shuffle(u64 lanes, u32 value, u32 from, Place place) {
    return static_cast<u32>(
        wait_at({Collective::Kind::shuffle, place.file, place.line, lanes, value, from}));
}

inline void barrier(Place place) { wait_at({Collective::Kind::barrier, place.file, place.line}); }
inline void* dynamic_shared() { return this_thread().block->dynamic_shared; }
void* shared_array(std::size_t bytes, std::size_t alignment, SharedKey key, Place place);

#endif

inline u64 joined_lanes(Joining joining, Place place) {
    return wait_at({Collective::Kind::join, place.file, place.line, 0, static_cast<u32>(joining)});
}

// For the runtime, a thread runs alone.
inline u64 running_lanes() { return u64{1} << lane(); }
inline u64 ballot(u64 lanes, bool vote) { return vote ? lanes : 0; }
inline u32 shuffle(u64, u32 value, u32) { return value; }
inline void converge(u64) {}

template <Scope>
void fence(Order order) {
    if (order != Order::relaxed) {
        // ThreadSanitizer does not model a plain fence, but it follows this.
        static int word;
        __atomic_fetch_add(&word, 0, __ATOMIC_SEQ_CST);
    }
}

template <Scope, class T>
T load(const T* address, Order order) {
    return __atomic_load_n(address, static_cast<int>(order));
}

template <Scope, class T>
void store(T* address, T value, Order order) {
    __atomic_store_n(address, value, static_cast<int>(order));
}

template <Scope, class T>
bool compare_exchange(T* address, T& expected, T desired, Order) {
    return __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

template <Update U, Scope, class T>
inline constexpr bool has_update = std::is_integral_v<T> && U == Update::add;

template <Update, Scope, class T>
T update(T* address, T value, Order order) {
    return __atomic_fetch_add(address, value, static_cast<int>(order));
}

} // namespace accel::detail::target
