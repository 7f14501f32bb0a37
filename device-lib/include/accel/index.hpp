// Where a thread is in its launch, and how large the launch is.
#pragma once

#include <accel/detail/markers.hpp>

namespace accel {

/// The thread's position in the whole launch: unique, and dense from 0. A block's threads are
/// consecutive.
inline std::uint64_t index() { return ACCEL_DETAIL_QUANTITY(64, index, detail::target::index()); }
/// How many threads the launch runs.
inline std::uint64_t thread_count() {
    return ACCEL_DETAIL_QUANTITY(64, threads, detail::target::launch().threads);
}

/// The thread's position in its block.
inline Dim3 thread_index() { return ACCEL_DETAIL_AXES(thread_index); }
/// The block's position in the grid.
inline Dim3 block_index() { return ACCEL_DETAIL_AXES(block_index); }
/// In threads.
inline Dim3 block_size() { return ACCEL_DETAIL_AXES(block_size); }
/// In blocks.
inline Dim3 grid_size() { return ACCEL_DETAIL_AXES(grid_size); }

/// thread_index() as one number, with x varying fastest.
inline std::uint32_t thread_rank() {
    return ACCEL_DETAIL_QUANTITY(32, thread_rank, detail::target::thread_rank());
}

/// block_index() as one number, with x varying fastest.
inline std::uint64_t block_rank() {
    return ACCEL_DETAIL_QUANTITY(64, block_rank, detail::target::block_rank());
}

inline std::uint32_t threads_per_block() {
    const Dim3 size = block_size();
    return size.x * size.y * size.z;
}

namespace detail {

/// Its numbers are signed, so that a compiler can count the turns. Before one of them overflowed,
/// the launch would have had to make 2^63 turns in all.
struct Stride {
    std::int64_t at;
    std::int64_t step;
    std::int64_t limit;

    struct End {};
    [[nodiscard]] Stride begin() const { return *this; }
    [[nodiscard]] static End end() { return {}; }
    u64 operator*() const { return static_cast<u64>(at); }
    void operator++() { at += step; }
    bool operator==(End) const { return at >= limit; }
};

} // namespace detail

/// This thread's share of 0 to `count`, whatever the launch's size:
/// `for (auto i : accel::grid_stride(n))`.
inline detail::Stride grid_stride(std::uint64_t count) {
    return {static_cast<std::int64_t>(index()), static_cast<std::int64_t>(thread_count()),
            count < INT64_MAX ? static_cast<std::int64_t>(count) : INT64_MAX};
}

} // namespace accel
