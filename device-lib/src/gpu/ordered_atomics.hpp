// LLVM 19 rejects or drops the memory order of an atomic operation on nvptx. These macros make each
// builtin relaxed, beside a temporary whose constructor and destructor are the fences, so that
// std::atomic and std::atomic_ref take any order.
#pragma once
#pragma GCC system_header

#include <accel/detail/target.hpp>

#define ACCEL_DETAIL_ORDERED(order, ...)                                                           \
    (::accel::detail::target::Ordered<::accel::Scope::device>(static_cast<::accel::Order>(order)), \
     __VA_ARGS__)

#define __atomic_thread_fence(order)                                                               \
    ::accel::detail::target::fence<::accel::Scope::system>(static_cast<::accel::Order>(order))

#define __atomic_load_n(p, o) ACCEL_DETAIL_ORDERED(o, __atomic_load_n(p, __ATOMIC_RELAXED))
#define __atomic_test_and_set(p, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_test_and_set(p, __ATOMIC_RELAXED))
#define __atomic_clear(p, o) ACCEL_DETAIL_ORDERED(o, __atomic_clear(p, __ATOMIC_RELAXED))
#define __atomic_load(p, v, o) ACCEL_DETAIL_ORDERED(o, __atomic_load(p, v, __ATOMIC_RELAXED))
#define __atomic_store(p, v, o) ACCEL_DETAIL_ORDERED(o, __atomic_store(p, v, __ATOMIC_RELAXED))
#define __atomic_store_n(p, v, o) ACCEL_DETAIL_ORDERED(o, __atomic_store_n(p, v, __ATOMIC_RELAXED))
#define __atomic_exchange_n(p, v, o)                                                               \
    ACCEL_DETAIL_ORDERED(o, __atomic_exchange_n(p, v, __ATOMIC_RELAXED))
#define __atomic_fetch_add(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_fetch_add(p, v, __ATOMIC_RELAXED))
#define __atomic_fetch_sub(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_fetch_sub(p, v, __ATOMIC_RELAXED))
#define __atomic_fetch_and(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_fetch_and(p, v, __ATOMIC_RELAXED))
#define __atomic_fetch_or(p, v, o)                                                                 \
    ACCEL_DETAIL_ORDERED(o, __atomic_fetch_or(p, v, __ATOMIC_RELAXED))
#define __atomic_fetch_xor(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_fetch_xor(p, v, __ATOMIC_RELAXED))
#define __atomic_add_fetch(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_add_fetch(p, v, __ATOMIC_RELAXED))
#define __atomic_sub_fetch(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_sub_fetch(p, v, __ATOMIC_RELAXED))
#define __atomic_and_fetch(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_and_fetch(p, v, __ATOMIC_RELAXED))
#define __atomic_or_fetch(p, v, o)                                                                 \
    ACCEL_DETAIL_ORDERED(o, __atomic_or_fetch(p, v, __ATOMIC_RELAXED))
#define __atomic_xor_fetch(p, v, o)                                                                \
    ACCEL_DETAIL_ORDERED(o, __atomic_xor_fetch(p, v, __ATOMIC_RELAXED))
#define __atomic_exchange(p, v, old, o)                                                            \
    ACCEL_DETAIL_ORDERED(o, __atomic_exchange(p, v, old, __ATOMIC_RELAXED))

// A failure's order may be the stronger one.
#define ACCEL_DETAIL_EITHER(success, failure)                                                      \
    ((failure) == __ATOMIC_RELAXED                                    ? (success)                  \
     : (success) == __ATOMIC_RELEASE && (failure) != __ATOMIC_SEQ_CST ? __ATOMIC_ACQ_REL           \
     : (success) > (failure)                                          ? (success)                  \
                                                                      : (failure))
#define __atomic_compare_exchange(p, expected, v, weak, success, failure)                          \
    ACCEL_DETAIL_ORDERED(                                                                          \
        ACCEL_DETAIL_EITHER(success, failure),                                                     \
        __atomic_compare_exchange(p, expected, v, weak, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
#define __atomic_compare_exchange_n(p, expected, v, weak, success, failure)                        \
    ACCEL_DETAIL_ORDERED(                                                                          \
        ACCEL_DETAIL_EITHER(success, failure),                                                     \
        __atomic_compare_exchange_n(p, expected, v, weak, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
