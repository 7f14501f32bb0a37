// The kernels of a sort with a comparator. One sorts each tile. Then each round doubles the sorted
// runs: a kernel finds how much of each run precedes each tile of the output, and another merges.
//
// A comparator that is no strict weak order can make two searches disagree, which would lose some
// elements and repeat others. The kernels notice, and panic.
#pragma once

#include <accel/algorithms/detail/keys.hpp>

#include <algorithm>

namespace accel::detail::algorithms {

/// How many of the first `count` elements of the merge of `a` and `b` come from `a`, which wins
/// ties.
template <class Index, class Key, class Less>
ACCEL_DETAIL_INLINE Index split_of(const Key* a, Index a_size, const Key* b, Index b_size,
                                   Index count, const Less& less) {
    Index low = count > b_size ? count - b_size : 0;
    Index high = count < a_size ? count : a_size;
    while (low < high) {
        const Index middle = (low + high) / 2;
        const bool takes_b = less(b[count - 1 - middle], a[middle]);
        high = takes_b ? middle : high;
        low = takes_b ? low : middle + 1;
    }
    return low;
}

ACCEL_DETAIL_INLINE void require_order(bool holds) {
    if (!holds) [[unlikely]] {
        fail_with(Fault::no_order, {"", 0});
    }
}

/// One round, over runs that are sorted already.
struct MergeRound {
    u64 count;
    /// Of each run but the last, which may be shorter. It is a power of two times a tile.
    u64 run;
    /// How many tiles two runs have, less one.
    u64 tile_mask;
};

template <class Key, class Value, class Less>
struct MergeSort {
    static_assert(check_element<Key>() && check_element<Value>());
    static_assert(sizeof(Key) <= 512, "keys of more than 512 bytes are too large to sort: sort "
                                      "their indices, and gather");
    static constexpr bool has_values = !std::same_as<Value, NoValue>;
    static constexpr u32 threads = sizeof(Key) <= 128 ? 256 : 64;
    /// It is odd, so that threads which each walk their own keys use different banks.
    static constexpr u32 height = sizeof(Key) <= 4    ? (has_values ? 13 : 17)
                                  : sizeof(Key) <= 8  ? 11
                                  : sizeof(Key) <= 16 ? 7
                                  : sizeof(Key) <= 32 ? 3
                                                      : 1;
    static constexpr u32 tile = threads * height;
    static constexpr u32 tile_alone = 4096;

    /// Sorts each tile into the spare memory, or else in place. `status` gets the launch's number.
    static void sort(Key* keys, Key* spare_keys, Value* values, Value* spare_values, u64 count,
                     bool to_spare, u32* status, Less less) {
        const u64 first = block_rank() * own_tile;
        if (index() == 0) {
            *status = this_launch();
        }
        if (first >= count) {
            return;
        }
        const Elements own{keys + first, has_values ? values + first : nullptr};
        const Elements spare{spare_keys + first, has_values ? spare_values + first : nullptr};
        const u32 size = at_most(count - first, own_tile);
#if ACCEL_DETAIL_GPU
        sort_together(own, to_spare ? spare : own, size, less);
#else
        sort_alone(own, spare, size, to_spare, less);
#endif
    }

    /// Each thread finds how much of the first run of a pair precedes one tile.
    static void split(const Key* keys, u64* splits, MergeRound round, const u32* status,
                      Less less) {
        splits[index()] = unknown;
        // A launch that failed has left its output unwritten, and the comparator must not see that.
        const u32 failed = atomic_load(target::launch().context->failed_launch);
        if (failed - *status <= this_launch() - *status) [[unlikely]] {
            fail_with(Fault::abandoned, {"", 0});
        }
        const Pair pair(round, index());
        splits[index()] =
            split_of<u64>(keys + pair.first, pair.a_size, keys + pair.first + pair.a_size,
                          pair.b_size, pair.before, less);
    }

    static void merge(const Key* keys, Key* to_keys, const Value* values, Value* to_values,
                      const u64* splits, MergeRound round, Less less) {
        ACCEL_DETAIL_LIMIT_REGISTERS(sizeof(Key) > 8 ? 0 : sizeof(Key) > 4 || has_values ? 64 : 48);
        const u64 number = block_rank();
        const u64 first = number * own_tile;
        if (first >= round.count) {
            return;
        }
        const Pair pair(round, number);
        const u32 size = at_most(round.count - first, own_tile);
        const u64 a_begin = splits[number];
        const u64 a_end =
            pair.before + size == pair.a_size + pair.b_size ? pair.a_size : splits[number + 1];
        if (a_begin == unknown || a_end == unknown) {
            return;
        }
        require_order(a_end - a_begin <= size);
        const Runs runs{pair.first + a_begin, pair.first + pair.a_size + (pair.before - a_begin),
                        static_cast<u32>(a_end - a_begin), size};
        const Elements to{to_keys + first, has_values ? to_values + first : nullptr};
#if ACCEL_DETAIL_GPU
        merge_together(keys, values, runs, to, less);
#else
        merge_alone(keys, values, runs, to, less);
#endif
    }

private:
    static constexpr u32 own_tile = ACCEL_DETAIL_GPU ? tile : tile_alone;
    static constexpr u64 unknown = ~u64{0};

    struct Elements {
        Key* keys;
        Value* values;
    };

    /// The two runs from which a tile of the output comes.
    struct Pair {
        u64 first;
        u64 a_size;
        u64 b_size;
        /// Of their merge, what precedes the tile.
        u64 before;

        Pair(const MergeRound& round, u64 number)
            : first((number & ~round.tile_mask) * own_tile),
              a_size(std::min(round.run, round.count - first)),
              b_size(std::min(round.run, round.count - first - a_size)),
              before((number & round.tile_mask) * own_tile) {}
    };

    /// The parts of those runs that make up the tile.
    struct Runs {
        u64 a;
        u64 b;
        u32 a_size;
        u32 size;

        /// Where an element is, if `b` is taken to follow `a`.
        [[nodiscard]] u64 position(u32 i) const { return i < a_size ? a + i : b + (i - a_size); }
    };

    static u32 this_launch() {
        return launch_number(*target::launch().context, target::launch().launch);
    }

    // The CPU's style, in which a block is one thread.

    static void merge_alone(const Key* keys, const Value* values, const Runs& runs, Elements to,
                            const Less& less) {
        const u64 a_end = runs.a + runs.a_size;
        const u64 b_end = runs.b + (runs.size - runs.a_size);
        u64 a = runs.a;
        u64 b = runs.b;
        const auto take = [&](u64 from) {
            *to.keys++ = keys[from];
            if constexpr (has_values) {
                *to.values++ = values[from];
            }
        };
        while (a != a_end && b != b_end) {
            // A branch on this would be mispredicted half of the time.
            const u64 takes_b = less(keys[b], keys[a]) ? 1 : 0;
            take(a ^ ((a ^ b) & (0 - takes_b)));
            a += 1 - takes_b;
            b += takes_b;
        }
        for (; a != a_end; ++a) {
            take(a);
        }
        for (; b != b_end; ++b) {
            take(b);
        }
    }

    static void sort_alone(Elements from, Elements to, u32 size, bool to_spare, const Less& less) {
        // One more step, which only copies, can bring the tile to the right memory.
        for (u32 run = 1, steps = 0; run < size || (steps % 2 != 0) != to_spare;
             run *= 2, ++steps) {
            for (u32 first = 0; first < size; first += 2 * run) {
                const u32 a_size = at_most(size - first, run);
                merge_alone(from.keys, from.values,
                            {first, first + a_size, a_size, at_most(size - first, 2 * run)},
                            {to.keys + first, has_values ? to.values + first : nullptr}, less);
            }
            std::swap(from, to);
        }
    }

    // The GPUs' style, in which each thread holds `height` consecutive elements of the result.

    struct Exchange {
        /// A merge reads, but does not use, some past the end of its runs.
        Key keys[tile + height + 1];
        /// Where each key was in the tile at first.
        std::uint16_t sources[has_values ? tile + height : 1];
        /// Where each thread has begun in the first run.
        std::uint16_t splits[threads + 1];
    };

    struct Held {
        Key keys[height];
        u32 sources[height];
    };

    /// Takes this thread's elements from the merge of [first, middle) and [middle, end), and notes
    /// their positions. It ends with a barrier.
    ACCEL_DETAIL_INLINE static void merge_own(Exchange& exchange, u32 first, u32 middle, u32 end,
                                              Held& held, const Less& less) {
        const Key* const keys = exchange.keys;
        const u32 start = at_most(thread_index().x * height, end);
        u32 a = first + split_of<u32>(keys + first, middle - first, keys + middle, end - middle,
                                      start - first, less);
        u32 b = middle + (start - a);
        exchange.splits[thread_index().x] = static_cast<std::uint16_t>(a);
        Key from_a = keys[a];
        Key from_b = keys[b];
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            const bool takes_b = b < end && (a >= middle || less(from_b, from_a));
            held.keys[i] = takes_b ? from_b : from_a;
            held.sources[i] = takes_b ? b : a;
            if (takes_b) {
                from_b = keys[++b];
            } else {
                from_a = keys[++a];
            }
        }
        barrier();
        require_order(start + height >= end || exchange.splits[thread_index().x + 1] == a);
    }

    ACCEL_DETAIL_INLINE static void put_back(Exchange& exchange, const Held& held) {
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            exchange.keys[thread_index().x * height + i] = held.keys[i];
            if constexpr (has_values) {
                exchange.sources[thread_index().x * height + i] =
                    static_cast<std::uint16_t>(held.sources[i]);
            }
        }
        barrier();
    }

    ACCEL_DETAIL_INLINE static void load(Exchange& exchange, const Key* keys, const Runs& runs) {
        const u32 own = thread_index().x;
        const Key* const a = keys + runs.a + own;
        const Key* const b = keys + runs.b + own - runs.a_size;
        Key loaded[height];
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            if (own + i * threads < runs.size) {
                loaded[i] = (own + i * threads < runs.a_size ? a : b)[i * threads];
            }
        }
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            exchange.keys[own + i * threads] = loaded[i];
        }
        barrier();
    }

    /// `to` may be where the values come from.
    ACCEL_DETAIL_INLINE static void store(Exchange& exchange, const Value* values, const Runs& runs,
                                          Elements to) {
        const u32 own = thread_index().x;
        Value moved[height];
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            if (own + i * threads < runs.size) {
                (to.keys + own)[i * threads] = exchange.keys[own + i * threads];
                if constexpr (has_values) {
                    const u32 source = at_most(exchange.sources[own + i * threads], runs.size - 1);
                    moved[i] = values[runs.position(source)];
                }
            }
        }
        if constexpr (has_values) {
            barrier();
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < height; ++i) {
                if (own + i * threads < runs.size) {
                    (to.values + own)[i * threads] = moved[i];
                }
            }
        }
    }

    ACCEL_DETAIL_INLINE static void merge_together(const Key* keys, const Value* values,
                                                   const Runs& runs, Elements to,
                                                   const Less& less) {
        Exchange& exchange = *shared<Exchange, 1, MergeSort>().data();
        Held held;
        load(exchange, keys, runs);
        merge_own(exchange, 0, runs.a_size, runs.size, held, less);
        put_back(exchange, held);
        store(exchange, values, runs, to);
    }

    ACCEL_DETAIL_INLINE static void sort_together(Elements from, Elements to, u32 size,
                                                  const Less& less) {
        Exchange& exchange = *shared<Exchange, 1, MergeSort>().data();
        const Runs whole{0, 0, size, size};
        load(exchange, from.keys, whole);
        const u32 own = thread_index().x * height;
        Held held;
        ACCEL_DETAIL_UNROLL
        for (u32 i = 0; i < height; ++i) {
            held.keys[i] = exchange.keys[own + i];
            held.sources[i] = own + i;
        }
        // Exchanging only neighbours keeps equal keys in their order.
        const u32 room = Rows{own, 0}.room(size);
        ACCEL_DETAIL_UNROLL
        for (u32 step = 0; step < height; ++step) {
            ACCEL_DETAIL_UNROLL
            for (u32 i = step % 2; i + 1 < height; i += 2) {
                if (i + 1 < room && less(held.keys[i + 1], held.keys[i])) {
                    std::swap(held.keys[i], held.keys[i + 1]);
                    std::swap(held.sources[i], held.sources[i + 1]);
                }
            }
        }
        put_back(exchange, held);

        for (u32 group = 1; group * height < size; group *= 2) {
            const u32 first = at_most((thread_index().x & ~(2 * group - 1)) * height, size);
            const u32 middle = at_most(first + group * height, size);
            merge_own(exchange, first, middle, at_most(middle + group * height, size), held, less);
            if constexpr (has_values) {
                ACCEL_DETAIL_UNROLL
                for (u32& source : held.sources) {
                    source = exchange.sources[source];
                }
                barrier();
            }
            put_back(exchange, held);
        }
        store(exchange, from.values, whole, to);
    }
};

} // namespace accel::detail::algorithms
