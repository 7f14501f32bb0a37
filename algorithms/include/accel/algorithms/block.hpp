// Reduce and scan among the threads of a block, in the order of thread_rank().
//
// Every thread of the block makes the same call, as with barrier(). The block may have any size and
// shape, and may be the partial last block of a Threads{n} launch. The operator must be
// associative; it need not commute or have an identity.
#pragma once

#include <accel/algorithms/detail/wave.hpp>
#include <accel/algorithms/operators.hpp>

namespace accel {
namespace detail::algorithms {

/// A wave scan of each thread's value, with each wave's total in shared memory while it lives.
template <class T>
class WaveTotals {
public:
    template <class Op>
    WaveTotals(const T& value, const Op& op) : own_(wave_scan(value, op)) {
        if (lane() == wave_size() - 1 || thread_rank() == threads() - 1) {
            totals_[thread_rank() / wave_size()] = own_;
        }
        barrier();
    }
    WaveTotals(const WaveTotals&) = delete;
    WaveTotals& operator=(const WaveTotals&) = delete;
    /// The next call reuses the memory.
    ~WaveTotals() { barrier(); }

    /// Those that the launch runs.
    static u32 threads() {
        return at_most(thread_count() - (index() - thread_rank()), threads_per_block());
    }

    /// The inclusive scan within this thread's wave.
    [[nodiscard]] const T& own() const { return own_; }

    /// Of the first `waves`, which is at least one.
    template <class Op>
    [[nodiscard]] T total(u32 waves, const Op& op) const {
        return fold_in_order(totals_, waves, op);
    }

private:
    T own_;
    T* totals_ = shared<T, 1024 / min_wave_size, WaveTotals>().data();
};

} // namespace detail::algorithms

/// All the block's values combined. Every thread gets the result.
template <class T, class Op = Plus>
T block_reduce(const T& value, const Op& op = {}) {
    const detail::algorithms::WaveTotals<T> waves(value, op);
    return waves.total((waves.threads() + wave_size() - 1) / wave_size(), op);
}

/// The values of the threads up to and including this one, combined.
template <class T, class Op = Plus>
T block_inclusive_scan(const T& value, const Op& op = {}) {
    const detail::algorithms::WaveTotals<T> waves(value, op);
    const std::uint32_t wave = thread_rank() / wave_size();
    return wave == 0 ? waves.own() : static_cast<T>(op(waves.total(wave, op), waves.own()));
}

/// `initial` and the values of the threads before this one, combined.
template <class T, class Op = Plus>
T block_exclusive_scan(const T& value, std::type_identity_t<T> initial = {}, const Op& op = {}) {
    const detail::algorithms::WaveTotals<T> waves(value, op);
    const T below = shuffle_up(waves.own(), 1);
    if (const std::uint32_t wave = thread_rank() / wave_size(); wave != 0) {
        initial = static_cast<T>(op(initial, waves.total(wave, op)));
    }
    return lane() == 0 ? initial : static_cast<T>(op(initial, below));
}

} // namespace accel
