// Where a thread is in its launch, and how large the launch is.
#pragma once

#include <accel/detail/target.hpp>

namespace accel {

/// The thread's position in the whole launch: unique, and dense from 0. A block's threads are
/// consecutive.
inline std::uint64_t index() { return detail::target::index(); }
/// How many threads the launch runs.
inline std::uint64_t thread_count() { return detail::target::launch().threads; }

/// The thread's position in its block.
inline Dim3 thread_index() { return detail::target::thread_index(); }
/// The block's position in the grid.
inline Dim3 block_index() { return detail::target::block_index(); }
/// In threads.
inline Dim3 block_size() { return detail::target::block_size(); }
/// In blocks.
inline Dim3 grid_size() { return detail::target::grid_size(); }

/// thread_index() as one number, with x varying fastest.
inline std::uint32_t thread_rank() { return detail::target::thread_rank(); }

/// block_index() as one number, with x varying fastest.
inline std::uint64_t block_rank() {
    const Dim3 at = block_index();
    const Dim3 grid = grid_size();
    return (std::uint64_t{at.z} * grid.y + at.y) * grid.x + at.x;
}

inline std::uint32_t threads_per_block() {
    const Dim3 size = block_size();
    return size.x * size.y * size.z;
}

namespace detail {

struct Stride {
    u64 at;
    u64 step;
    u64 limit;

    struct End {};
    [[nodiscard]] Stride begin() const { return *this; }
    [[nodiscard]] static End end() { return {}; }
    u64 operator*() const { return at; }
    void operator++() { at = limit - at > step ? at + step : limit; }
    bool operator==(End) const { return at >= limit; }
};

} // namespace detail

/// This thread's share of 0 to `count`, whatever the launch's size:
/// `for (auto i : accel::grid_stride(n))`.
inline detail::Stride grid_stride(std::uint64_t count) { return {index(), thread_count(), count}; }

} // namespace accel
