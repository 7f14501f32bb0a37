// The kernel of transform_reduce, which combines f(0), ..., f(count - 1), and its launches. As in
// reduce.hpp, each block totals a contiguous share and one more combines those. The grouping
// depends on the count alone, and f is called once for each index.
#pragma once

#include <accel/algorithms/detail/dispatch.hpp>

namespace accel::detail::algorithms {

template <class T, class Op, class F>
struct CallReduce {
    static constexpr u32 threads = block_threads;
    /// A thread makes this many calls in a step, so that their loads are under way together. No
    /// pragma unrolls those loops, since a large function is better left in one.
    static constexpr u32 calls = sizeof(T) <= 32 ? 4 : 1;
    static constexpr u32 tile = threads * calls;

    /// Writes a total for each block. A launch of one block is the last, and applies `initial`.
    static void transform_reduce(u64 count, u64 share, T* out, T initial, Op op, F f) {
        const u64 first = block_index().x * share;
        const u64 end = first + share < count ? first + share : count;
        T& result = out[block_index().x];
        if (thread_index().x == 0 && grid_size().x != 1) {
            // If this block panics, the next launch finds a real value in place of its total.
            overwrite(result, initial);
        }
#if ACCEL_DETAIL_GPU
        const T total = block_total(first, end, initial, op, f);
#else
        const T total = serial_total(first, end, op, f);
#endif
        if (thread_index().x == 0) {
            overwrite(result, grid_size().x == 1 ? static_cast<T>(op(initial, total)) : total);
        }
    }

private:
    [[gnu::always_inline]] static T call(const F& f, u64 i) {
        ACCEL_DETAIL_INLINED return static_cast<T>(f(i));
    }

    [[gnu::always_inline]] static void add(T& total, const T& value, const Op& op) {
        overwrite(total, static_cast<T>(op(total, value)));
    }

    [[gnu::always_inline]] static T serial_total(u64 i, u64 end, const Op& op, const F& f) {
        T total = call(f, i++);
        if constexpr (Commutative<Op, T> && std::floating_point<T>) {
            // Independent totals let the compiler use the CPU's vector registers.
            constexpr u32 ways = 8;
            T totals[ways];
            for (T& each : totals) {
                each = identity<Op, T>();
            }
            for (; i + ways <= end; i += ways) {
                for (u32 way = 0; way < ways; ++way) {
                    add(totals[way], call(f, i + way), op);
                }
            }
            add(total, fold_in_order(totals, ways, op), op);
        }
        for (; i < end; ++i) {
            add(total, call(f, i), op);
        }
        return total;
    }

    /// Only thread 0 gets the result. `spare` is a value that the operator can take.
    ACCEL_DETAIL_INLINE static T block_total(u64 first, u64 end, const T& spare, const Op& op,
                                             const F& f) {
        T* const totals = shared<T, threads / min_wave_size, CallReduce>().data();
        const u32 wave = thread_index().x / wave_size();
        u32 waves = threads / wave_size();
        if constexpr (Commutative<Op, T>) {
            const T total = wave_reduce(thread_total(first, end, op, f), wave_size(), op);
            if (lane() == 0) {
                totals[wave] = total;
            }
        } else {
            const u64 share = divide_up(end - first, tile) * wave_size() * calls;
            const u64 start = first + wave * share;
            waves = static_cast<u32>(divide_up(end - first, share));
            if (lane() == 0) {
                overwrite(totals[wave], spare);
            }
            const T total =
                wave_total(start, start + share < end ? start + share : end, spare, op, f);
            if (lane() == 0) {
                overwrite(totals[wave], total);
            }
        }
        barrier();
        T total = totals[0];
        for (u32 i = 1; i < waves && thread_index().x == 0; ++i) {
            add(total, totals[i], op);
        }
        return total;
    }

    /// Neighbouring lanes take neighbouring indices.
    ACCEL_DETAIL_INLINE static T thread_total(u64 first, u64 end, const Op& op, const F& f) {
        T total = identity<Op, T>();
        u64 i = first + thread_index().x;
        for (; i + (tile - threads) < end; i += tile) {
            for (u32 k = 0; k < calls; ++k) {
                add(total, call(f, i + k * threads), op);
            }
        }
        for (; i < end; i += threads) {
            add(total, call(f, i), op);
        }
        return total;
    }

    /// Makes the calls of one step of a wave, from `first` on. Neighbouring lanes take
    /// neighbouring indices, and then each returns the total of `calls` consecutive ones.
    ACCEL_DETAIL_INLINE static T lane_total(u64 first, u64 end, const T& spare, const Op& op,
                                            const F& f) {
        if constexpr (calls == 1) {
            return first + lane() < end ? call(f, first + lane()) : spare;
        } else {
            T* const staged = shared<T, tile, F>().data() + (thread_index().x - lane()) * calls;
            const auto stage = [&](u32 i) __attribute__((always_inline)) {
                overwrite(staged[i], call(f, first + i));
            };
            target::converge(all_lanes);
            if (first + (wave_size() * calls - 1) < end) {
                for (u32 k = 0; k < calls; ++k) {
                    stage(k * wave_size() + lane());
                }
            } else {
                for (u32 i = lane(); first + i < end; i += wave_size()) {
                    stage(i);
                }
            }
            target::converge(all_lanes);
            // What a lane that has panicked was to write is not there.
            const u32 size = is_wave_whole() ? at_most(end - first, tile) : 0;
            const u32 own = lane() * calls;
            T total = own < size ? staged[own] : spare;
            ACCEL_DETAIL_UNROLL
            for (u32 k = 1; k < calls; ++k) {
                if (own + k < size) {
                    add(total, staged[own + k], op);
                }
            }
            return total;
        }
    }

    /// Only lane 0 gets the result.
    ACCEL_DETAIL_INLINE static T wave_total(u64 first, u64 end, const T& spare, const Op& op,
                                            const F& f) {
        T total = spare;
        for (u64 step = first; step < end; step += wave_size() * calls) {
            const u32 lanes = at_most(divide_up(end - step, calls), wave_size());
            const T own = wave_reduce(lane_total(step, end, spare, op, f), lanes, op);
            if (lane() == 0) {
                overwrite(total, step == first ? own : static_cast<T>(op(total, own)));
            }
        }
        return total;
    }
};

template <class T>
struct BlockTotal {
    View<const T> totals;
    T operator()(u64 i) const { return totals[i]; }
};

template <class From, class Where, class Out, class Op, class F>
Result<> reduce_calls(const Where& where, u64 count, Out& out, const ValueOf<Out>& initial,
                      const Op& op, const F& f) {
    using T = ValueOf<Out>;
    using Kernel = CallReduce<T, Crossing<Op>, Crossing<F>>;
    using Last = CallReduce<T, Crossing<Op>, Captured<BlockTotal<T>>>;
    if (count == 0) {
        return fill_on(where, out, initial);
    }
    // So many blocks fill a large GPU, and their totals are a few steps of one.
    constexpr u64 max_blocks = 4096;
    const Style style = style_for(where);
    const u64 share = divide_up(count, max_blocks * Kernel::tile) * Kernel::tile;
    const u64 blocks = divide_up(count, share);
    const auto launch = [&](const auto& on, auto& to) {
        return submit<Kernel::transform_reduce, From>(on, shape_of<Kernel>(style, Grid{blocks}),
                                                      count, share, to, initial, op, f);
    };
    if (blocks == 1) {
        return launch(where, out);
    }
    return in_order(where, [&](const Stream& stream) -> Result<> {
        ACCEL_TRY(auto totals, stream.allocate<T>(blocks, uninitialized));
        if (MayPanic<Op, T> && style == Style::serial) {
            // A block that the CPU has no memory to start must not leave garbage for the operator.
            ACCEL_TRY(accel::fill(stream, totals, initial));
        }
        ACCEL_TRY(launch(stream, totals));
        return submit<Last::transform_reduce, Origin<Op, Last::threads>>(
            stream, shape_of<Last>(style, Grid{1}), blocks, blocks, out, initial, op,
            BlockTotal<T>{totals});
    });
}

} // namespace accel::detail::algorithms
