// The primitives that nvptx and amdgcn spell alike.
#pragma once

#define ACCEL_DETAIL_GPU 1

namespace accel::detail::target {

inline u32 thread_rank() {
    const Dim3 at = thread_index();
    const Dim3 size = block_size();
    return (at.z * size.y + at.y) * size.x + at.x;
}

inline u64 index() {
    const Dim3 at = block_index();
    const Dim3 grid = grid_size();
    const Dim3 size = block_size();
    // Core keeps grid.y * grid.z under 2^32.
    const u64 block = u64{at.z * grid.y + at.y} * grid.x + at.x;
    return block * (size.x * size.y * size.z) + thread_rank();
}

inline u64 joined_lanes(Joining /*joining*/, Place /*place*/) { return running_lanes(); }

extern "C" __attribute__((aligned(16))) unsigned char ACCEL_DETAIL_IN_SHARED accel_dynamic_shared[];

inline void* dynamic_shared() { return (void*)accel_dynamic_shared; }

/// accel-cc gives each call of this function's caller an array of its own.
void* shared_array(std::size_t bytes, std::size_t alignment, SharedKey key, Place place) noexcept
    asm("accel_shared_array");

// Each access is relaxed, and fences give it its order: LLVM 19 drops the order on nvptx.

template <Scope S>
inline constexpr int memory_scope = S == Scope::block    ? __MEMORY_SCOPE_WRKGRP
                                    : S == Scope::device ? __MEMORY_SCOPE_DEVICE
                                                         : __MEMORY_SCOPE_SYSTEM;

template <Scope S>
class Ordered {
public:
    explicit Ordered(Order order) : order_(order) {
        if (order == Order::seq_cst) {
            target::fence<S>(order);
        } else if (order == Order::release || order == Order::acq_rel) {
            target::fence<S>(Order::release);
        }
    }
    ~Ordered() {
        if (order_ != Order::relaxed && order_ != Order::release) {
            target::fence<S>(Order::acquire);
        }
    }

private:
    Order order_;
};

template <Scope S, class T>
T load(const T* address, Order order) {
    const Ordered<S> ordered(order);
    return __scoped_atomic_load_n(address, __ATOMIC_RELAXED, memory_scope<S>);
}

template <Scope S, class T>
void store(T* address, T value, Order order) {
    const Ordered<S> ordered(order);
    __scoped_atomic_store_n(address, value, __ATOMIC_RELAXED, memory_scope<S>);
}

template <Scope S, class T>
bool compare_exchange(T* address, T& expected, T desired, Order order) {
    const Ordered<S> ordered(order);
#ifdef __NVPTX__
    if constexpr (S == Scope::system || sizeof(T) == 2) {
        return compare_exchange_system(address, expected, desired);
    }
#endif
    return __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                                              __ATOMIC_RELAXED, memory_scope<S>);
}

/// What lacks an instruction is a loop around compare_exchange.
template <Update U, Scope S, class T>
inline constexpr bool has_update =
#ifdef __NVPTX__
    S != Scope::system && (!is_bfloat<T> || ACCEL_DETAIL_SM >= 90) &&
#else
    sizeof(T) != 2 &&
#endif
    (std::is_integral_v<T> || U == Update::add);

template <Update U, Scope S, class T>
T update(T* address, T value, Order order) {
    const Ordered<S> ordered(order);
    constexpr int scope = memory_scope<S>;
    if constexpr (sizeof(T) == 2) {
        return add_narrow(address, value);
    } else if constexpr (U == Update::add) {
        return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, scope);
    } else if constexpr (U == Update::bit_and) {
        return __scoped_atomic_fetch_and(address, value, __ATOMIC_RELAXED, scope);
    } else if constexpr (U == Update::bit_or) {
        return __scoped_atomic_fetch_or(address, value, __ATOMIC_RELAXED, scope);
    } else if constexpr (U == Update::bit_xor) {
        return __scoped_atomic_fetch_xor(address, value, __ATOMIC_RELAXED, scope);
    } else if constexpr (U == Update::min) {
        return __scoped_atomic_fetch_min(address, value, __ATOMIC_RELAXED, scope);
    } else if constexpr (U == Update::max) {
        return __scoped_atomic_fetch_max(address, value, __ATOMIC_RELAXED, scope);
    } else {
        return __scoped_atomic_exchange_n(address, value, __ATOMIC_RELAXED, scope);
    }
}

} // namespace accel::detail::target
