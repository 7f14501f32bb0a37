// The kernel of histogram. Each block counts in shared memory if the bins fit there, and then adds
// its counts to the output, which starts as zeros.
#pragma once

#include <accel/algorithms/detail/keys.hpp>

namespace accel::detail::algorithms {

inline constexpr u32 histogram_threads = 256;
/// What bin_of returns for an input that is in no bin.
inline constexpr u32 no_bin = ~u32{0};

/// The bin of an integer at `distance` from the lower bound is distance * bins / range, exactly.
struct IntegerBins {
    /// Flipping this bit makes a signed input an unsigned one, to which `lower` has been moved.
    u64 sign;
    u64 lower;
    u64 range;
    /// bins / range is about whole + fraction / 2^64. The fraction is rounded up.
    u64 fraction;
    u32 whole;
    u32 bins;

    template <class T>
    [[nodiscard]] ACCEL_DETAIL_INLINE u32 bin_of(T input) const {
        const u64 distance = static_cast<T>(input ^ static_cast<T>(sign)) - lower;
        if (distance >= range) {
            return no_bin;
        }
        if (range <= ~u32{0}) [[likely]] {
            // The fraction's error is then too small to reach the next bin.
            const auto near = static_cast<u32>(distance);
            return near * whole + static_cast<u32>(u128{near} * fraction >> 64);
        }
        const auto bin = static_cast<u32>(u128{distance} * fraction >> 64);
        return u128{bin} * range > u128{distance} * bins ? bin - 1 : bin;
    }
};

template <class T>
struct FloatBins {
    /// The least T that is in the first bin, and the least that is past the last.
    T lower;
    T upper;
    T scale;
    u32 bins;

    [[nodiscard]] ACCEL_DETAIL_INLINE u32 bin_of(T input) const {
        return input >= lower && input < upper
                   ? at_most(static_cast<u32>((input - lower) * scale), bins - 1)
                   : no_bin;
    }
};

template <class T>
struct Histogram {
    using Bins = std::conditional_t<std::integral<T>, IntegerBins, FloatBins<T>>;
    static constexpr u32 threads = histogram_threads;
    static constexpr u32 width = row_width<T>();
    static constexpr u32 height = sizeof(T) < 4 ? 2 : 4;
    static constexpr u32 tile = threads * height * width;

    /// Bytes are counted by their values, which are put in bins only at the end.
    static constexpr bool counts_values = sizeof(T) == 1;
    static constexpr u32 slots(const Bins& bins) { return counts_values ? 256 : bins.bins; }

    /// A block takes `share` inputs, which is under 2^32. Its shared memory holds `copies` counts
    /// for each slot, among which its lanes are spread. That is a power of two, or 0.
    static void histogram(const void* in, u64 count, u64 share, Bins bins, void* counts,
                          u32 count_bytes, u32 copies) {
        const u64 first = block_index().x * share;
        const T* const inputs = static_cast<const T*>(in) + first;
        const u32 size = at_most(count - first, static_cast<u32>(share));
        const auto add = [&](u32 bin, u32 amount) {
            if (count_bytes == 4) {
                atomic_add(static_cast<u32*>(counts)[bin], amount);
            } else {
                atomic_add(static_cast<u64*>(counts)[bin], amount);
            }
        };
        if (copies == 0) {
            for (u32 i = thread_index().x; i < size; i += block_size().x) {
                if (const u32 bin = bins.bin_of(inputs[i]); bin != no_bin) {
                    add(bin, 1);
                }
            }
            return;
        }

        u32* const own = dynamic_shared<u32>().data();
        for (u32 i = thread_index().x; i < slots(bins) * copies; i += block_size().x) {
            own[i] = 0;
        }
        count_inputs(inputs, size, bins, own, copies);
        for (u32 slot = thread_index().x; slot < slots(bins); slot += block_size().x) {
            u32 total = 0;
            for (u32 i = 0; i < copies; ++i) {
                total += own[slot * copies + ((i + slot) & (copies - 1))];
            }
            const u32 bin = counts_values ? bins.bin_of(static_cast<T>(slot)) : slot;
            if (total != 0 && bin != no_bin) {
                add(bin, total);
            }
        }
    }

private:
    ACCEL_DETAIL_INLINE static u32 slot_of(T input, const Bins& bins) {
        return counts_values ? static_cast<u32>(input) : bins.bin_of(input);
    }

    ACCEL_DETAIL_INLINE static void count_inputs(const T* inputs, u32 size, const Bins& bins,
                                                 u32* own, u32 copies) {
#if ACCEL_DETAIL_GPU
        u32* const lanes_own = own + (thread_index().x & (copies - 1));
        const auto count = [&](T input) {
            if (const u32 slot = slot_of(input, bins); slot != no_bin) {
                atomic_add<Scope::block>(lanes_own[slot * copies], 1);
            }
        };
        barrier();
        u32 done = 0;
        for (; are_aligned(inputs) && size - done >= tile; done += tile) {
            Items<T, height, width> items;
            items.load_whole(inputs + done, {thread_index().x * width, threads * width});
            ACCEL_DETAIL_UNROLL
            for (u32 i = 0; i < height * width; ++i) {
                count(items.at[i / width][i % width]);
            }
        }
        for (u32 i = done + thread_index().x; i < size; i += threads) {
            count(inputs[i]);
        }
        barrier();
#else
        for (u32 i = 0; i < size; ++i) {
            if (const u32 slot = slot_of(inputs[i], bins); slot != no_bin) {
                ++own[slot * copies + (i & (copies - 1))];
            }
        }
#endif
    }
};

} // namespace accel::detail::algorithms
