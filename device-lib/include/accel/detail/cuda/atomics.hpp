// atomicAdd and its kin. They are templates, so that a program's own overloads are preferred.
#pragma once

#include <accel/atomic.hpp>
#include <accel/detail/cuda/half.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel::detail::dialect {

/// Replaces the object with `next(old)`, and returns the old value.
template <Scope S, class T, class Next>
T update_with(T& object, Next next) {
    T old = accel::atomic_load<S>(object);
    while (!accel::atomic_compare_exchange<S>(object, old, next(old))) {
    }
    return old;
}

template <Scope S, class T>
T add(T& object, T value) {
    if constexpr (requires { object.storage; }) {
        return std::bit_cast<T>(accel::atomic_add<S>(object.storage, value.storage));
    } else if constexpr (requires { object.x; }) {
        // As in CUDA, only each element's addition is atomic.
        T old = value;
        zip(object, value, [&](auto& element, const auto& addend) {
            (&old.x)[&element - &object.x] = dialect::add<S>(element, addend);
        });
        return old;
    } else {
        return accel::atomic_add<S>(object, value);
    }
}

template <Scope S, class T>
T compare_and_swap(T& object, T expected, T desired) {
    target::compare_exchange<S>(&object, expected, desired, Order::relaxed);
    return expected;
}

template <Scope S>
u32 increment(u32& object, u32 last) {
#ifdef __NVPTX__
    if constexpr (S != Scope::system) {
        return __nvvm_atom_inc_gen_ui(&object, last);
    }
#endif
    return update_with<S>(object, [&](u32 old) { return old >= last ? 0 : old + 1; });
}

template <Scope S>
u32 decrement(u32& object, u32 last) {
    return update_with<S>(object, [&](u32 old) { return old == 0 || old > last ? last : old - 1; });
}

} // namespace accel::detail::dialect

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_ATOMIC(name, function, scope)                                                 \
    template <class T>                                                                             \
    T name(T* address, std::type_identity_t<T> value) {                                            \
        return ::accel::function<::accel::Scope::scope>(*address, value);                          \
    }
#define ACCEL_DETAIL_ATOMICS(suffix, scope)                                                        \
    ACCEL_DETAIL_ATOMIC(atomicAdd##suffix, detail::dialect::add, scope)                            \
    ACCEL_DETAIL_ATOMIC(atomicSub##suffix, atomic_sub, scope)                                      \
    ACCEL_DETAIL_ATOMIC(atomicExch##suffix, atomic_exchange, scope)                                \
    ACCEL_DETAIL_ATOMIC(atomicMin##suffix, atomic_min, scope)                                      \
    ACCEL_DETAIL_ATOMIC(atomicMax##suffix, atomic_max, scope)                                      \
    ACCEL_DETAIL_ATOMIC(atomicAnd##suffix, atomic_and, scope)                                      \
    ACCEL_DETAIL_ATOMIC(atomicOr##suffix, atomic_or, scope)                                        \
    ACCEL_DETAIL_ATOMIC(atomicXor##suffix, atomic_xor, scope)                                      \
    ACCEL_DETAIL_ATOMIC(atomicInc##suffix, detail::dialect::increment, scope)                      \
    ACCEL_DETAIL_ATOMIC(atomicDec##suffix, detail::dialect::decrement, scope)                      \
    template <std::integral T>                                                                     \
    T atomicCAS##suffix(T* address, std::type_identity_t<T> expected,                              \
                        std::type_identity_t<T> desired) {                                         \
        return ::accel::detail::dialect::compare_and_swap<::accel::Scope::scope>(                  \
            *address, expected, desired);                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

ACCEL_DETAIL_ATOMICS(, device)
ACCEL_DETAIL_ATOMICS(_block, block)
ACCEL_DETAIL_ATOMICS(_system, system)
ACCEL_DETAIL_ATOMIC(unsafeAtomicAdd, detail::dialect::add, device)

#undef ACCEL_DETAIL_ATOMICS
#undef ACCEL_DETAIL_ATOMIC

ACCEL_DETAIL_END_INLINE
