// The passes of a radix sort on a GPU, after Adinets and Merrill's Onesweep. Each reads and writes
// every key once: a block ranks its tile's keys in shared memory, and learns by look-back, as a
// scan does, how many with each digit precede them.
#pragma once

#include "plan.hpp"

namespace accel::detail::algorithms {

/// One launch of a pass.
struct Sweep {
    u32 pass;
    u32 portion;
    u32 portions;
    u32 count;
    /// The position of its first key.
    u64 first;
};

/// A word of look-back: how many keys of one digit a tile has, or it and all before it have. The
/// second kind has another tag in each of three launches in turn, so nothing clears the words.
struct DigitState {
    static constexpr u32 count_bits = 29;
    static constexpr u32 max_count = (u32{1} << count_bits) - 1;
    static constexpr u32 of_tile = 1;
    static constexpr u32 running(u32 launch) { return 2 + launch % 3; }
};

/// Stands for keys and values of any size.
struct AnyElements {};

template <u32 Threads, u32 Height, u32 Registers, class Code, class Value>
struct Onesweep {
    static constexpr u32 threads = Threads;
    static constexpr u32 tile = Threads * Height;
    static_assert(Threads >= radix && Threads % 64 == 0);

    static void sort_pass(void* keys, void* spare_keys, void* values, void* spare_values,
                          SweepPlan* plan, u32* ticket, u32* states, Sweep sweep, KeyOrder order,
                          ElementType value_type) {
        if constexpr (!ACCEL_DETAIL_GPU) {
            return;
        }
        ACCEL_DETAIL_LIMIT_REGISTERS(Registers);
        const u32 passes = plan->passes;
        if ((passes >> sweep.pass & 1) == 0) {
            return;
        }
        const auto earlier = static_cast<u32>(std::popcount(passes & ((1U << sweep.pass) - 1)));
        const bool goes_back = earlier % 2 != 0;
        Exchange& exchange = *shared<Exchange, 1, Onesweep>().data();
        if (thread_index().x == 0) {
            exchange.number = atomic_add(ticket[sweep.pass * sweep.portions + sweep.portion], 1);
        }
        for (u32 digit = lane(); digit < radix; digit += wave_size()) {
            exchange.counts[wave()][digit] = 0;
        }
        barrier();
        const u32 number = exchange.number;
        const Tile work{{goes_back ? spare_keys : keys, goes_back ? keys : spare_keys},
                        {goes_back ? spare_values : values, goes_back ? values : spare_values},
                        sweep.first + number * tile,
                        at_most(sweep.count - number * tile, tile),
                        sweep.pass,
                        earlier == 0,
                        passes >> sweep.pass == 1,
                        order,
                        value_type};

        Code codes[Height];
        work.load_keys(codes);
        ACCEL_DETAIL_UNROLL
        for (const Code code : codes) {
            atomic_add<Scope::block>(exchange.counts[wave()][digit_of(code, sweep.pass)], 1);
        }
        barrier();

        const u32 digit = thread_index().x;
        u32* const state = states + number * radix + digit;
        const u32 running = DigitState::running(earlier * sweep.portions + sweep.portion);
        const Bin bin = find_bins(exchange, state, number == 0 ? running : DigitState::of_tile);

        u32 ranks[Height];
        ACCEL_DETAIL_UNROLL
        for (u32 row = 0; row < Height; ++row) {
            ranks[row] = rank_of(digit_of(codes[row], sweep.pass), exchange.counts[wave()]);
            exchange.codes[ranks[row]] = codes[row];
        }

        if (digit < radix) {
            const u32 before = number == 0 ? 0 : look_back(state, bin.count, running);
            const u64 start = plan->starts[sweep.portion % 2][sweep.pass][digit] + before;
            exchange.shifts[digit] = start - bin.start;
            if (number == grid_size().x - 1) {
                plan->starts[(sweep.portion + 1) % 2][sweep.pass][digit] = start + bin.count;
            }
        }
        barrier();
        if (work.size == tile && !is_general) {
            work.template store<true>(exchange, ranks);
        } else {
            work.template store<false>(exchange, ranks);
        }
    }

private:
    static constexpr bool has_values = !std::same_as<Value, NoValue>;
    static constexpr bool is_general = std::same_as<Value, AnyElements>;
    /// What goes through shared memory for a value: itself, or else its position in the tile.
    using Carried = std::conditional_t<std::integral<Value>, Value, u32>;

    struct Exchange {
        union {
            Code codes[tile];
            Carried carried[tile];
        };
        /// For each wave, how many keys it has of each digit, and later where its next one goes.
        u32 counts[Threads / min_wave_size][radix];
        /// From a key's position in `codes` to that in the output.
        u64 shifts[radix];
        u32 wave_totals[radix / min_wave_size];
        u32 number;
    };

    /// The keys of one digit, in a tile that is sorted by it.
    struct Bin {
        u32 start;
        u32 count;
    };

    struct Move {
        const void* from;
        void* to;
    };

    /// A block's share of a pass. A wave holds consecutive keys, with one of each row in each lane.
    struct Tile {
        Move keys;
        Move values;
        u64 first;
        u32 size;
        u32 pass;
        /// Between the passes, memory holds codes.
        bool encodes;
        bool decodes;
        KeyOrder order;
        ElementType value_type;

        static Rows own_rows() { return {wave() * wave_size() * Height + lane(), wave_size()}; }

        template <class T>
        ACCEL_DETAIL_INLINE void load(const void* from, u32 bytes, T (&items)[Height]) const {
            const Rows rows = own_rows();
            if (size == tile && !is_general) {
                ACCEL_DETAIL_UNROLL
                for (u32 row = 0; row < Height; ++row) {
                    items[row] =
                        (static_cast<const T*>(from) + first + rows.first)[row * rows.pitch];
                }
                return;
            }
            ACCEL_DETAIL_UNROLL
            for (u32 row = 0; row < Height; ++row) {
                items[row] = 0;
                if (row * rows.pitch < rows.room(size)) {
                    items[row] = static_cast<T>(load_bits(from, is_general ? bytes : sizeof(T),
                                                          first + rows.first + row * rows.pitch));
                }
            }
        }

        ACCEL_DETAIL_INLINE void load_keys(Code (&codes)[Height]) const {
            load(keys.from, order.bytes, codes);
            if (encodes) {
                ACCEL_DETAIL_UNROLL
                for (Code& code : codes) {
                    code = order.encode(code);
                }
            }
            if (size != tile) {
                // The greatest code keeps what pads a tile at its end.
                ACCEL_DETAIL_UNROLL
                for (u32 row = 0; row < Height; ++row) {
                    codes[row] = row * wave_size() < own_rows().room(size) ? codes[row] : ~Code{0};
                }
            }
        }

        ACCEL_DETAIL_INLINE void load_values(Carried (&carried)[Height]) const {
            if constexpr (is_general) {
                ACCEL_DETAIL_UNROLL
                for (u32 row = 0; row < Height; ++row) {
                    carried[row] = own_rows().first + row * wave_size();
                }
            } else if constexpr (has_values) {
                load(values.from, sizeof(Value), carried);
            }
        }

        template <bool IsWhole>
        ACCEL_DETAIL_INLINE void store(Exchange& exchange, const u32 (&ranks)[Height]) const {
            const u32 own = thread_index().x;
            Code codes[Height];
            u32 digits[Height];
            ACCEL_DETAIL_UNROLL
            for (u32 row = 0; row < Height; ++row) {
                codes[row] = exchange.codes[own + row * Threads];
                digits[row] = digit_of(codes[row], pass);
            }
            if (decodes) {
                ACCEL_DETAIL_UNROLL
                for (Code& code : codes) {
                    code = order.decode(code);
                }
            }
            const auto for_each_row = [&](const auto& write) __attribute__((always_inline)) {
                ACCEL_DETAIL_UNROLL
                for (u32 row = 0; row < Height; ++row) {
                    if (IsWhole || own + row * Threads < size) {
                        write(row, exchange.shifts[digits[row]] + own + row * Threads);
                    }
                }
            };
            for_each_row([&](u32 row, u64 at) {
                store_bits(keys.to, is_general ? order.bytes : sizeof(Code), at, codes[row]);
            });
            if (!has_values || (is_general && value_type.units == 0)) {
                return;
            }
            // Loading these any sooner would cost too many registers.
            Carried carried[Height];
            load_values(carried);
            barrier();
            ACCEL_DETAIL_UNROLL
            for (u32 row = 0; row < Height; ++row) {
                exchange.carried[ranks[row]] = carried[row];
            }
            barrier();
            for_each_row([&](u32 row, u64 at) {
                const Carried value = exchange.carried[own + row * Threads];
                if constexpr (is_general) {
                    value_type.copy(values.to, at, values.from, first + value);
                } else {
                    static_cast<Carried*>(values.to)[at] = value;
                }
            });
        }
    };

    static u32 wave() { return thread_index().x / wave_size(); }

    /// Posts the tile's counts, and turns those of the waves into positions in the sorted tile.
    /// Each of the first threads gets the bin of the digit that is its number.
    ACCEL_DETAIL_INLINE static Bin find_bins(Exchange& exchange, u32* state, u32 tag) {
        const u32 digit = thread_index().x;
        const u32 waves = Threads / wave_size();
        Bin bin{};
        u32 counts[Threads / min_wave_size];
        if (digit < radix) {
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < waves; ++i) {
                counts[i] = bin.count;
                bin.count += exchange.counts[i][digit];
            }
            atomic_store(*state, tag << DigitState::count_bits | bin.count);
            bin.start = wave_scan(bin.count, Plus{});
            if (lane() == wave_size() - 1) {
                exchange.wave_totals[wave()] = bin.start;
            }
        }
        barrier();
        if (digit < radix) {
            bin.start -= bin.count;
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < radix / wave_size() - 1; ++i) {
                bin.start += i < wave() ? exchange.wave_totals[i] : 0;
            }
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < waves; ++i) {
                exchange.counts[i][digit] = bin.start + counts[i];
            }
        }
        barrier();
        return bin;
    }

    /// The position in the sorted tile of this lane's key in a row. The rows come in order.
    ACCEL_DETAIL_INLINE static u32 rank_of(u32 digit, u32* next) {
        const auto peers = lanes_with(digit);
        const auto through = static_cast<u32>(std::popcount(peers & lanes_through_own()));
        const auto last = static_cast<u32>(std::bit_width(peers) - 1);
        u32 start = 0;
        if (lane() == last) {
            start = atomic_add<Scope::block>(next[digit], through);
        }
        return shuffle(start, last) + through - 1;
    }

    /// Returns how many keys of this thread's digit the launch's earlier tiles have.
    ACCEL_DETAIL_INLINE static u32 look_back(u32* state, u32 count, u32 running) {
        u32 before = 0;
        for (const u32* earlier = state - radix;;) {
            const u32 word = atomic_load(*earlier);
            const u32 tag = word >> DigitState::count_bits;
            if (tag == running || tag == DigitState::of_tile) {
                before += word & DigitState::max_count;
                earlier -= radix;
            }
            if (tag == running) {
                break;
            }
        }
        atomic_store(*state, running << DigitState::count_bits | (before + count));
        return before;
    }
};

} // namespace accel::detail::algorithms
