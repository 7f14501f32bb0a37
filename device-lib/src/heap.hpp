// The kernels' heap, under `new` and `malloc`.
#pragma once

#include <accel/detail/target.hpp>

namespace accel::detail {

/// Null when there is no room. `alignment` is a power of two.
void* heap_allocate(std::size_t bytes, std::size_t alignment);
/// Panics unless `address` is null or live.
void heap_free(void* address);
/// The bytes that were asked for. Panics unless `address` is live.
std::size_t heap_size_of(void* address);

#if !ACCEL_DETAIL_GPU
/// The host's allocator, which kernel code cannot name. Core defines these.
void* host_allocate(std::size_t bytes, std::size_t alignment);
void host_free(void* address);
#endif

} // namespace accel::detail
