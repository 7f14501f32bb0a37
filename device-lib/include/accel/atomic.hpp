// Atomic operations on plain 4- and 8-byte integers and floats, and on Half and BFloat16, in global
// or shared memory:
// `accel::atomic_add(bins[i], 1)`, `accel::atomic_load<accel::Scope::system>(flag, order)`.
// Each read-modify-write returns the old value. The defaults are the device's scope and no order.
#pragma once

#include <accel/detail/target.hpp>

#include <bit>
#include <concepts>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {
namespace detail {

template <class T>
concept NarrowFloat = requires { typename T::IsNarrowFloat; };

template <class T>
concept Atomic = (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) || NarrowFloat<T>;

template <class T>
concept AtomicInteger = Atomic<T> && std::integral<T>;

template <class T>
using Same = std::type_identity_t<T>;

/// The integer through which a T is accessed.
template <class T>
using Bits = std::conditional_t<std::integral<T>, T,
                                std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                                   std::conditional_t<sizeof(T) == 4, u32, u64>>>;

} // namespace detail

/// Orders this thread's accesses, as the threads of the scope see them.
template <Scope S = Scope::device>
void fence(Order order = Order::seq_cst) {
    detail::target::fence<S>(order);
}

template <Scope S = Scope::device, detail::Atomic T>
T atomic_load(const T& object, Order order = Order::relaxed) {
    const auto* address = reinterpret_cast<const detail::Bits<T>*>(&object);
    return std::bit_cast<T>(detail::target::load<S>(address, order));
}

template <Scope S = Scope::device, detail::Atomic T>
void atomic_store(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    using Bits = detail::Bits<T>;
    detail::target::store<S>(reinterpret_cast<Bits*>(&object), std::bit_cast<Bits>(value), order);
}

/// Stores `desired` if the object's bits equal `expected`; if not, loads it into `expected`.
template <Scope S = Scope::device, detail::Atomic T>
bool atomic_compare_exchange(T& object, T& expected, detail::Same<T> desired,
                             Order order = Order::relaxed) {
    using Bits = detail::Bits<T>;
    auto seen = std::bit_cast<Bits>(expected);
    const bool stored = detail::target::compare_exchange<S>(reinterpret_cast<Bits*>(&object), seen,
                                                            std::bit_cast<Bits>(desired), order);
    expected = std::bit_cast<T>(seen);
    return stored;
}

namespace detail {

template <Update U, class T>
T updated(T old, T value) {
    if constexpr (!std::integral<T> && (U == Update::min || U == Update::max)) {
        // The comparisons below pass over a NaN only when it is the new value.
        if (__builtin_isnan(+old)) {
            return value;
        }
    }
    if constexpr (U == Update::add && std::integral<T>) {
        using Unsigned = std::make_unsigned_t<T>;
        return static_cast<T>(static_cast<Unsigned>(old) + static_cast<Unsigned>(value));
    } else if constexpr (U == Update::add) {
        return static_cast<T>(old + value);
    } else if constexpr (U == Update::bit_and) {
        return old & value;
    } else if constexpr (U == Update::bit_or) {
        return old | value;
    } else if constexpr (U == Update::bit_xor) {
        return old ^ value;
    } else if constexpr (U == Update::min) {
        return value < old ? value : old;
    } else if constexpr (U == Update::max) {
        return old < value ? value : old;
    } else {
        return value;
    }
}

template <Update U, Scope S, class T>
T atomic_update(T& object, T value, Order order) {
    if constexpr (target::has_update<U, S, T>) {
        return target::update<U, S>(&object, value, order);
    } else {
        T old = accel::atomic_load<S>(object);
        while (!accel::atomic_compare_exchange<S>(object, old, updated<U>(old, value), order)) {
        }
        return old;
    }
}

} // namespace detail

template <Scope S = Scope::device, detail::Atomic T>
T atomic_exchange(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::exchange, S>(object, value, order);
}

template <Scope S = Scope::device, detail::Atomic T>
T atomic_add(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::add, S>(object, value, order);
}

template <Scope S = Scope::device, detail::Atomic T>
T atomic_sub(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    if constexpr (std::integral<T>) {
        const auto negated = 0 - static_cast<std::make_unsigned_t<T>>(value);
        return accel::atomic_add<S>(object, static_cast<T>(negated), order);
    } else {
        return accel::atomic_add<S>(object, static_cast<T>(-value), order);
    }
}

template <Scope S = Scope::device, detail::Atomic T>
T atomic_min(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::min, S>(object, value, order);
}

template <Scope S = Scope::device, detail::Atomic T>
T atomic_max(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::max, S>(object, value, order);
}

template <Scope S = Scope::device, detail::AtomicInteger T>
T atomic_and(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::bit_and, S>(object, value, order);
}

template <Scope S = Scope::device, detail::AtomicInteger T>
T atomic_or(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::bit_or, S>(object, value, order);
}

template <Scope S = Scope::device, detail::AtomicInteger T>
T atomic_xor(T& object, detail::Same<T> value, Order order = Order::relaxed) {
    return detail::atomic_update<detail::Update::bit_xor, S>(object, value, order);
}

/// Lets other threads run for roughly that long, which takes the load of polling off the memory.
inline void pause(std::uint32_t nanoseconds) { detail::target::pause(nanoseconds); }

} // namespace accel

ACCEL_DETAIL_END_INLINE
