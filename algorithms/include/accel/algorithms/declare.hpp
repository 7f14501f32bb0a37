// Compiling the algorithms for your own types and operators.
//
// Each macro stands once, on one line at namespace scope, in a file that is passed to
// accel_add_kernels and that the calling code includes. Types are trivially copyable and
// default-constructible. An operator is a named function object, which may hold state.
#pragma once

#include <accel/algorithms/detail/reduce.hpp>
#include <accel/algorithms/detail/scan.hpp>
#include <accel/algorithms/detail/transform.hpp>

#define ACCEL_DETAIL_ALGORITHM(threads, ...)                                                       \
    ACCEL_KERNEL_BOUNDED(::accel::detail::algorithms::threads,                                     \
                         ::accel::detail::algorithms::__VA_ARGS__)

/// ACCEL_TRANSFORM(Op, Out, In) or ACCEL_TRANSFORM(Op, Out, In1, In2).
#define ACCEL_TRANSFORM(...)                                                                       \
    ACCEL_DETAIL_ALGORITHM(block_threads, Transform<__VA_ARGS__>::transform)

/// ACCEL_REDUCE(T, Op).
#define ACCEL_REDUCE(...) ACCEL_DETAIL_ALGORITHM(block_threads, Reduce<__VA_ARGS__>::reduce)

/// ACCEL_SCAN(T, Op) serves inclusive_scan and exclusive_scan.
#define ACCEL_SCAN(...)                                                                            \
    ACCEL_DETAIL_ALGORITHM(scan_threads, Scan<__VA_ARGS__>::clear);                                \
    ACCEL_DETAIL_ALGORITHM(scan_threads, Scan<__VA_ARGS__>::scan)
