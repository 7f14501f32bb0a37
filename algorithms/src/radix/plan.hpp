// The first kernel of a radix sort on a GPU. It counts every digit of every key, and so finds where
// each pass has to put the keys, and which passes would change nothing.
#pragma once

#include "digits.hpp"

#include <accel/algorithms/block.hpp>

namespace accel::detail::algorithms {

/// What the kernels of one sort share. It starts as zeros.
struct SweepPlan {
    /// For each pass, where the keys of each digit go. A pass over many keys takes several
    /// launches, each of which leaves this for the next in the other half.
    u64 starts[2][max_passes][radix];
    /// A bit for each pass that is made. Their number is even, so the keys end where they began.
    u32 passes;
    u32 blocks_counted;
};

/// Counts the digits, and its last block makes the plan.
template <class Code>
struct DigitCount {
    static constexpr u32 threads = radix;
    static constexpr u32 rows = 64 / sizeof(Code);
    static constexpr u32 tile = threads * rows;

    static void count_digits(const void* keys, u64 count, KeyOrder order, SweepPlan* plan) {
        if constexpr (!ACCEL_DETAIL_GPU) {
            return;
        }
        // Lanes count in different copies, so that fewer of them meet in one bank.
        constexpr u32 copies = 32 / sizeof(Code);
        using Counts = u32[sizeof(Code)][radix][copies];
        Counts& counts = *shared<Counts, 1, DigitCount>().data();
        const u32 own = thread_index().x;
        for (u32 i = own; i < sizeof counts / sizeof(u32); i += threads) {
            (&counts[0][0][0])[i] = 0;
        }
        barrier();
        const u32 passes = sizeof(Code) == 4 ? 4 : passes_for(order);
        const auto add = [&](Code key) {
            const Code code = order.encode(key);
            ACCEL_DETAIL_UNROLL
            for (u32 pass = 0; pass < sizeof(Code); ++pass) {
                if (pass < passes) {
                    atomic_add<Scope::block>(counts[pass][digit_of(code, pass)][own % copies], 1);
                }
            }
        };
        for (u64 first = u64{block_index().x} * tile; first < count;
             first += u64{grid_size().x} * tile) {
            if (order.bytes == sizeof(Code) && count - first >= tile) {
                Items<Code, rows, 1> items;
                items.load_whole(static_cast<const Code*>(keys) + first, {own, threads});
                ACCEL_DETAIL_UNROLL
                for (const auto& row : items.at) {
                    add(row[0]);
                }
            } else {
                for (u64 i = first + own; i < first + tile && i < count; i += threads) {
                    add(static_cast<Code>(load_bits(keys, order.bytes, i)));
                }
            }
        }
        barrier();
        for (u32 pass = 0; pass < passes; ++pass) {
            u32 total = 0;
            for (const u32 part : counts[pass][own]) {
                total += part;
            }
            if (total != 0) {
                atomic_add(plan->starts[0][pass][own], total);
            }
        }
        fence(Order::release);
        barrier();
        if (own == 0) {
            counts[0][0][0] = atomic_add(plan->blocks_counted, 1, Order::acq_rel);
        }
        barrier();
        if (counts[0][0][0] == grid_size().x - 1) {
            make_plan(*plan, count, passes);
        }
    }

private:
    ACCEL_DETAIL_INLINE static void make_plan(SweepPlan& plan, u64 count, u32 passes) {
        fence(Order::acquire);
        u32 needless = 0;
        for (u32 pass = 0; pass < passes; ++pass) {
            u64& start = plan.starts[0][pass][thread_index().x];
            const u64 keys = atomic_load(start);
            start = block_exclusive_scan(keys);
            needless |= keys == count ? u32{1} << pass : 0;
        }
        // No two threads have the same bit.
        needless = block_reduce(needless);
        if (std::popcount(needless) % 2 != 0) {
            needless &= needless - 1;
        }
        plan.passes = ((u32{1} << passes) - 1) & ~needless;
    }
};

} // namespace accel::detail::algorithms
