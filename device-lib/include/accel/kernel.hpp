// Everything that a kernel uses. A kernel is a plain function that returns void:
//
//     inline void fill(accel::Span<int> out, int value) { out[accel::index()] = value; }
//     ACCEL_KERNEL(fill);
#pragma once

#include <accel/atomic.hpp>
#include <accel/block.hpp>
#include <accel/detail/entry.hpp>
#include <accel/half.hpp>
#include <accel/host_function.hpp>
#include <accel/index.hpp>
#include <accel/panic.hpp>
#include <accel/print.hpp>
#include <accel/span.hpp>
#include <accel/span_nd.hpp>
#include <accel/wave.hpp>

/// Makes a function, or an instance of a function template, launchable. It stands once, at
/// namespace scope, in a file that is passed to accel_add_kernels or included by one.
#define ACCEL_KERNEL(...) ACCEL_DETAIL_KERNEL(0, #__VA_ARGS__, __VA_ARGS__)

/// As ACCEL_KERNEL, for blocks of at most `max_threads`, which lets the compiler budget registers.
#define ACCEL_KERNEL_BOUNDED(max_threads, ...)                                                     \
    static_assert((max_threads) >= 1 && (max_threads) <= 1024, "a block has 1 to 1024 threads");   \
    ACCEL_DETAIL_KERNEL(max_threads, #__VA_ARGS__, __VA_ARGS__)
