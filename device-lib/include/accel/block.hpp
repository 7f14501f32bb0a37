// What the threads of a block share.
#pragma once

#include <accel/span.hpp>

#include <source_location>

namespace accel {

/// Waits for every thread of the block that has not ended, and makes their earlier writes visible.
/// They must all reach the same call.
inline void barrier(detail::Place place = detail::Place::here()) { detail::target::barrier(place); }

/// N uninitialised elements that the block's threads share. Each call in the source has its own
/// array, as if it were a static variable: a template has one for each of its instances.
template <class T, std::size_t N, class Tag = decltype([] {})>
Span<T> shared(detail::Place place = detail::Place::here(),
               const void* caller = __builtin_source_location()) {
    static_assert(N > 0 && std::is_trivially_destructible_v<T>,
                  "shared memory holds at least one element, of a type with no destructor");
    static char call;
    constexpr std::size_t alignment = alignof(T) > 16 ? alignof(T) : 16;
    constexpr std::size_t bytes = (sizeof(T) * N + alignment - 1) / alignment * alignment;
    return {static_cast<T*>(detail::target::shared_array(bytes, alignment, {&call, caller}, place)),
            N};
}

/// The block's Shape::shared_bytes, uninitialised and aligned to 16 bytes.
template <class T>
Span<T> dynamic_shared() {
    static_assert(alignof(T) <= 16 && std::is_trivially_destructible_v<T>,
                  "dynamic shared memory is aligned to 16 bytes and runs no destructors");
    const auto bytes =
        ACCEL_DETAIL_QUANTITY(32, shared_bytes, detail::target::launch().shared_bytes);
    return {static_cast<T*>(detail::target::dynamic_shared()), bytes / sizeof(T)};
}

} // namespace accel
