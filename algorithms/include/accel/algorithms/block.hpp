// Reduce and scan among the threads of a block, in the order of thread_rank().
//
// Every thread of the block that has not ended makes the same call, as with barrier(), and the
// result is over those threads. The block may have any size and shape. The operator must be
// associative; it need not commute or have an identity.
#pragma once

#include <accel/algorithms/detail/wave.hpp>
#include <accel/algorithms/detail/widths.hpp>
#include <accel/algorithms/operators.hpp>

namespace accel {
namespace detail::algorithms {

/// With this tag, all calls for one type use the same shared memory.
struct SharedByBlockAlgorithms;

/// One thread's part in a block algorithm. It scans the values of its wave's remaining lanes, and
/// while it lives, shared memory holds the total of each wave that remains.
template <class T, class Op>
class WaveTotals {
public:
    WaveTotals(const T& value, const Op& op) : op_(op), own_(scan_lanes(value)) {
        const bool is_last = lanes_ >> lane() == 1;
        if (is_last) {
            totals_[wave()] = own_;
        }
#ifdef __NVPTX__
        if (target::count_at_barrier(true) == threads_per_block()) [[likely]] {
            waves_ = ~u32{0} >> (31 - (threads_per_block() - 1) / wave_size());
            return;
        }
#endif
        // A wave that has ended cannot say so, so the others mark themselves in a cleared word.
        u32& marks = *shared<u32, 1, SharedByBlockAlgorithms>().data();
        atomic_store<Scope::block>(marks, 0);
        barrier();
        if (is_last) {
            atomic_or<Scope::block>(marks, u32{1} << wave());
        }
        barrier();
        waves_ = marks;
    }
    WaveTotals(const WaveTotals&) = delete;
    WaveTotals& operator=(const WaveTotals&) = delete;
    /// The next call reuses the memory.
    ~WaveTotals() { barrier(); }

    /// No wave has a total only if each lost its last lane to a panic.
    [[nodiscard]] T total() const { return waves_ == 0 ? own_ : total_of(waves_); }

    [[nodiscard]] T inclusive() const {
        return earlier_waves() == 0 ? own_ : static_cast<T>(op_(total_of(earlier_waves()), own_));
    }

    [[nodiscard]] T exclusive(T initial) const {
        const T below = shuffle_operand<Op>(own_, previous_lane());
        if (earlier_waves() != 0) {
            initial = static_cast<T>(op_(initial, total_of(earlier_waves())));
        }
        return earlier_lanes() == 0 ? initial : static_cast<T>(op_(initial, below));
    }

private:
    static u32 wave() { return thread_rank() / wave_size(); }
    [[nodiscard]] u32 earlier_waves() const { return waves_ & ((u32{1} << wave()) - 1); }
    [[nodiscard]] LaneMask earlier_lanes() const { return lanes_ & ((LaneMask{1} << lane()) - 1); }

    /// The first lane that remains gets its own number.
    [[nodiscard]] u32 previous_lane() const {
        const LaneMask earlier = earlier_lanes();
        return earlier == 0 ? lane() : static_cast<u32>(63 - std::countl_zero(earlier));
    }

    /// As wave_scan, but distances count only the lanes that remain.
    [[nodiscard]] T scan_lanes(T value) const {
        const bool has_gaps = (lanes_ & (lanes_ + 1)) != 0;
        if (ACCEL_DETAIL_GPU && !has_gaps) [[likely]] {
            return algorithms::wave_scan(value, op_);
        }
        const auto rank = static_cast<u32>(std::popcount(earlier_lanes()));
        u32 from = previous_lane();
        ACCEL_DETAIL_UNROLL
        for (u32 distance = 1; distance < wave_size(); distance *= 2) {
            from = source_lane<Op, T>(from);
            const T below = shuffle(value, from);
            // The source's own source is twice as far back.
            from = has_gaps ? shuffle(from, from) : lane() - 2 * distance;
            if (rank >= distance) {
                value = static_cast<T>(op_(below, value));
            }
        }
        return value;
    }

    [[nodiscard]] T total_of_first(u32 count) const {
        // Most blocks have no more waves than this, and their loads need not wait for each other.
        constexpr u32 unrolled = Commutative<Op, T> ? 8 : 1;
        T total = totals_[0];
        ACCEL_DETAIL_UNROLL
        for (u32 i = 1; i < unrolled; ++i) {
            total = i < count ? static_cast<T>(op_(total, totals_[i])) : total;
        }
        for (u32 i = unrolled; i < count; ++i) {
            total = static_cast<T>(op_(total, totals_[i]));
        }
        return total;
    }

    /// Combines the totals of the waves whose bits are set, of which there is at least one.
    [[nodiscard]] T total_of(u32 waves) const {
        if (ACCEL_DETAIL_GPU && (waves & (waves + 1)) == 0) [[likely]] {
            return total_of_first(static_cast<u32>(std::popcount(waves)));
        }
        T total = totals_[std::countr_zero(waves)];
        while ((waves &= waves - 1) != 0) {
            total = static_cast<T>(op_(total, totals_[std::countr_zero(waves)]));
        }
        return total;
    }

    const Op& op_;
    LaneMask lanes_ = ballot(true);
    T own_;
    T* totals_ = shared<T, 1024 / min_wave_size, SharedByBlockAlgorithms>().data();
    u32 waves_ = 0;
};

} // namespace detail::algorithms

/// All the block's values combined. Every thread gets the result.
template <class T, class Op = Plus>
T block_reduce(const T& value, const Op& op = {}) {
    return detail::algorithms::WaveTotals<T, Op>(value, op).total();
}

/// The values of the threads up to and including this one, combined.
template <class T, class Op = Plus>
T block_inclusive_scan(const T& value, const Op& op = {}) {
    return detail::algorithms::WaveTotals<T, Op>(value, op).inclusive();
}

/// `initial` and the values of the threads before this one, combined.
template <class T, class Op = Plus>
T block_exclusive_scan(const T& value, std::type_identity_t<T> initial = {}, const Op& op = {}) {
    return detail::algorithms::WaveTotals<T, Op>(value, op).exclusive(initial);
}

/// As above, in the type of `initial`, if that is a wider number and the operator takes it.
template <class T, detail::algorithms::WiderThan<T> Initial, class Op = Plus,
          class Wide = detail::algorithms::Accumulator<T, Initial, Op>>
    requires std::same_as<std::invoke_result_t<const Op&, Wide&, Wide&>, Wide>
Wide block_exclusive_scan(const T& value, Initial initial, const Op& op = {}) {
    using namespace detail::algorithms;
    return WaveTotals<Wide, Op>(static_cast<Wide>(value), op)
        .exclusive(initial_as<Wide, Op>(initial));
}

} // namespace accel
