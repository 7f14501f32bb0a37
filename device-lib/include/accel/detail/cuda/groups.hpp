// Cooperative groups: the grid, a block, and parts of a warp.
#pragma once

#include <accel/detail/cuda/threads.hpp>
#include <accel/detail/grid_barrier.hpp>

#include <functional>

ACCEL_DETAIL_BEGIN_INLINE

namespace cooperative_groups {

/// A block, or some lanes of a warp.
class thread_group {
public:
    [[nodiscard]] unsigned num_threads() const {
        return lanes_ == 0 ? accel::threads_per_block() : size_;
    }
    [[nodiscard]] unsigned size() const { return num_threads(); }
    [[nodiscard]] unsigned thread_rank() const { return rank_; }
    void sync(ACCEL_DETAIL_PLACE) const {
        if (lanes_ == 0) {
            accel::barrier(place);
        } else {
            __syncwarp(lanes_, place);
        }
    }

    /// The lanes of this group, which is no block, that have the same label.
    [[nodiscard]] unsigned lanes_with(unsigned long long label, accel::detail::Place place) const {
        return __match_any_sync(lanes_, label, place);
    }

    /// This thread's tile of a block, or of a larger tile.
    [[nodiscard]] thread_group tile(unsigned size, accel::detail::Place place) const {
        if (size > 32 || !std::has_single_bit(size)) [[unlikely]] {
            accel::detail::fail_with(accel::detail::Fault::bad_warp_width, place, size);
        }
        return {tile_lanes(size), rank_ % size, size};
    }

protected:
    thread_group(unsigned lanes, unsigned rank, unsigned size)
        : lanes_(lanes), rank_(rank), size_(size) {}

    /// The lanes of this thread's tile.
    static unsigned tile_lanes(unsigned size) {
        return ~0U >> (32 - size) << (__lane_id() & -size);
    }

    /// 0 for a block.
    unsigned lanes_;
    unsigned rank_;
    unsigned size_;
};

class thread_block : public thread_group {
public:
    thread_block() : thread_group(0, accel::thread_rank(), 0) {}

    static void sync(ACCEL_DETAIL_PLACE) { accel::barrier(place); }
    static unsigned thread_rank() { return accel::thread_rank(); }
    static unsigned num_threads() { return accel::threads_per_block(); }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }

/// Any lanes of a warp, ranked in their order.
class coalesced_group : public thread_group {
public:
    explicit coalesced_group(unsigned lanes)
        : thread_group(lanes, static_cast<unsigned>(std::popcount(lanes & ~(~0U << __lane_id()))),
                       static_cast<unsigned>(std::popcount(lanes))) {}

    template <class T>
    T shfl(T value, unsigned rank, ACCEL_DETAIL_PLACE) const {
        unsigned rest = lanes_;
        for (rank %= size_; rank > 0; --rank) {
            rest &= rest - 1;
        }
        return __shfl_sync(lanes_, value, std::countr_zero(rest), 32, place);
    }
    template <class T>
    T shfl_up(T value, unsigned distance, ACCEL_DETAIL_PLACE) const {
        return shfl(value, distance <= rank_ ? rank_ - distance : rank_, place);
    }
    template <class T>
    T shfl_down(T value, unsigned distance, ACCEL_DETAIL_PLACE) const {
        return shfl(value, distance < size_ - rank_ ? rank_ + distance : rank_, place);
    }
    int any(int vote, ACCEL_DETAIL_PLACE) const { return __any_sync(lanes_, vote, place); }
    int all(int vote, ACCEL_DETAIL_PLACE) const { return __all_sync(lanes_, vote, place); }
    unsigned ballot(int vote, ACCEL_DETAIL_PLACE) const {
        return __reduce_or_sync(lanes_, vote != 0 ? 1U << rank_ : 0, place);
    }
};

inline coalesced_group coalesced_threads(ACCEL_DETAIL_PLACE) {
    return coalesced_group(__activemask(place));
}

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_group {
    static_assert(
        Size <= 32 && std::has_single_bit(Size),
        "accel lacks tiles of more than 32 threads, and of sizes that are no power of two");

public:
    thread_block_tile(unsigned rank_in_parent, unsigned parent_size)
        : thread_group(tile_lanes(Size), rank_in_parent % Size, Size),
          group_rank_(rank_in_parent / Size), groups_((parent_size + Size - 1) / Size) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other>& other)
        : thread_group(other), group_rank_(other.meta_group_rank()),
          groups_(other.meta_group_size()) {}

    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
    [[nodiscard]] unsigned meta_group_rank() const { return group_rank_; }
    [[nodiscard]] unsigned meta_group_size() const { return groups_; }
    void sync(ACCEL_DETAIL_PLACE) const { __syncwarp(lanes(), place); }

    template <class T>
    T shfl(T value, int rank, ACCEL_DETAIL_PLACE) const {
        return __shfl_sync(lanes(), value, rank, Size, place);
    }
    template <class T>
    T shfl_up(T value, unsigned distance, ACCEL_DETAIL_PLACE) const {
        return __shfl_up_sync(lanes(), value, distance, Size, place);
    }
    template <class T>
    T shfl_down(T value, unsigned distance, ACCEL_DETAIL_PLACE) const {
        return __shfl_down_sync(lanes(), value, distance, Size, place);
    }
    template <class T>
    T shfl_xor(T value, unsigned bits, ACCEL_DETAIL_PLACE) const {
        return __shfl_xor_sync(lanes(), value, static_cast<int>(bits), Size, place);
    }
    int any(int vote, ACCEL_DETAIL_PLACE) const { return __any_sync(lanes(), vote, place); }
    int all(int vote, ACCEL_DETAIL_PLACE) const { return __all_sync(lanes(), vote, place); }
    unsigned ballot(int vote, ACCEL_DETAIL_PLACE) const {
        return __ballot_sync(lanes(), vote, place) >> (__lane_id() & -Size);
    }
    template <class T>
    unsigned match_any(T value, ACCEL_DETAIL_PLACE) const {
        return __match_any_sync(lanes(), value, place) >> (__lane_id() & -Size);
    }

private:
    static unsigned lanes() { return tile_lanes(Size); }

    unsigned group_rank_;
    unsigned groups_;
};

/// The parent is a block or a tile.
template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    static_assert(!std::is_same_v<Parent, coalesced_group>,
                  "accel lacks tiles of a coalesced_group");
    return {parent.thread_rank(), parent.size()};
}

inline thread_group tiled_partition(const thread_group& parent, unsigned size, ACCEL_DETAIL_PLACE) {
    return parent.tile(size, place);
}
thread_group tiled_partition(const coalesced_group& parent, unsigned size) = delete;

template <class Group>
coalesced_group labeled_partition(const Group& group, long long label, ACCEL_DETAIL_PLACE) {
    static_assert(
        requires { group.shfl(0, 0); }, "only a part of a warp can be partitioned by label");
    return coalesced_group(group.lanes_with(static_cast<unsigned long long>(label), place));
}

template <class Group>
coalesced_group binary_partition(const Group& group, bool side, ACCEL_DETAIL_PLACE) {
    return cooperative_groups::labeled_partition(group, side, place);
}

class grid_group {
public:
    /// Whether the launch is accel::Cooperative, as sync() needs.
    static bool is_valid() {
        return (accel::detail::target::launch().kernel & accel::detail::cooperative_flag) != 0;
    }
    static void sync(ACCEL_DETAIL_PLACE) { accel::detail::wait_for_grid(place); }
    static unsigned long long thread_rank() { return accel::index(); }
    static unsigned long long block_rank() { return accel::block_rank(); }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long num_threads() { return num_blocks() * accel::threads_per_block(); }
    static unsigned long long size() { return num_threads(); }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
};

inline grid_group this_grid() { return {}; }

template <class Group>
void sync(const Group& group, ACCEL_DETAIL_PLACE) {
    group.sync(place);
}

template <class T>
using plus = std::plus<T>;
template <class T>
using bit_and = std::bit_and<T>;
template <class T>
using bit_or = std::bit_or<T>;
template <class T>
using bit_xor = std::bit_xor<T>;

/// Unlike the standard's, these two give the lesser or the greater value.
template <class T>
struct less {
    T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
    T operator()(T a, T b) const { return a < b ? b : a; }
};

// The rest are for a tile or a coalesced_group.

template <class Group, class T, class Combine = plus<T>>
T inclusive_scan(const Group& group, T value, Combine combine = {}, ACCEL_DETAIL_PLACE) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        const T below = group.shfl_up(value, step, place);
        value = group.thread_rank() >= step ? combine(below, value) : value;
    }
    return value;
}

template <class Group, class T, class Combine = plus<T>>
T exclusive_scan(const Group& group, T value, Combine combine = {}, ACCEL_DETAIL_PLACE) {
    const T below =
        group.shfl_up(cooperative_groups::inclusive_scan(group, value, combine, place), 1, place);
    return group.thread_rank() > 0 ? below : T{};
}

template <class Group, class T, class Combine>
T reduce(const Group& group, T value, Combine combine, ACCEL_DETAIL_PLACE) {
    if constexpr (requires { group.shfl_xor(value, 1); }) {
        for (unsigned step = group.size() / 2; step > 0; step /= 2) {
            value = combine(value, group.shfl_xor(value, step, place));
        }
        return value;
    } else {
        return group.shfl(cooperative_groups::inclusive_scan(group, value, combine, place),
                          group.size() - 1, place);
    }
}

} // namespace cooperative_groups

ACCEL_DETAIL_END_INLINE
