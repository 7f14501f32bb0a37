// The launches and temporaries of a radix sort. All memory is taken before any key is touched.
#include "kernels.hpp"

#include <accel/algorithms/sort.hpp>

#include <algorithm>

namespace accel::detail::algorithms {
namespace {

struct RadixSort {
    const Stream& stream;
    const DeviceInfo& device;
    KeyOrder order;
    ElementType value_type;
    u64 count;
    /// Each pair has the user's memory, and then a spare copy.
    View<std::byte> keys[2];
    View<std::byte> values[2];

    Result<> in_chunks() {
        // Each is worth a thread, and their counts are a small part of the keys' size.
        constexpr u64 min_chunk = 65536;
        const u64 chunks = std::min<u64>(divide_up(count, min_chunk), 4 * device.compute_units);
        ACCEL_TRY(auto counts, stream.allocate<u64>(chunks * radix, uninitialized));
        ACCEL_TRY(auto moved, stream.allocate<u64>(1));
        const Shape shape{Grid{chunks}, Block{1}};
        for (u32 pass = 0; pass < passes_for(order); ++pass) {
            const ChunkPass plan{order, count, divide_up(count, chunks), pass};
            const u32 from = pass % 2;
            ACCEL_TRY(accel::fill(stream, counts, 0));
            ACCEL_TRY(submit<count_chunk>(stream, shape, keys[from], counts, moved, plan));
            ACCEL_TRY(submit<move_chunk>(stream, shape, keys[from], keys[1 - from], values[from],
                                         values[1 - from], counts, moved, plan, value_type));
        }
        return success();
    }

    template <class Kernel>
    Result<> in_sweeps() {
        // The words of look-back take at most a 25th of the data's size, or 1 MiB.
        const u64 bytes = keys[0].size() + values[0].size();
        const u64 tiles = std::min(divide_up(count, Kernel::tile),
                                   std::clamp<u64>(bytes / 25 / sizeof(u32[radix]), 1024,
                                                   DigitState::max_count / Kernel::tile));
        const u64 portion = tiles * Kernel::tile;
        const auto portions = static_cast<u32>(divide_up(count, portion));

        constexpr u64 plan_words = divide_up(sizeof(SweepPlan), sizeof(u32[radix])) * radix;
        const u64 tickets = divide_up(u64{max_passes} * portions, radix) * radix;
        ACCEL_TRY(auto words, stream.allocate<u32>(plan_words + tickets + tiles * radix));
        ACCEL_TRY(const auto first_words, words.view(0, plan_words));
        const auto plan = Access::make<View<SweepPlan>>(Access::state(first_words));
        ACCEL_TRY(const auto ticket, words.view(plan_words, tickets));
        ACCEL_TRY(const auto states, words.view(plan_words + tickets, tiles * radix));

        ACCEL_TRY(order.bytes == 4 ? count_digits<u32>(plan) : count_digits<u64>(plan));
        for (u32 pass = 0; pass < passes_for(order); ++pass) {
            for (u32 i = 0; i < portions; ++i) {
                const auto size = static_cast<u32>(std::min(portion, count - i * portion));
                const Shape shape{Grid{divide_up(size, Kernel::tile)}, Block{Kernel::threads}};
                ACCEL_TRY(submit<Kernel::sort_pass>(
                    stream, shape, keys[0], keys[1], values[0], values[1], plan, ticket, states,
                    Sweep{pass, i, portions, size, i * portion}, order, value_type));
            }
        }
        return success();
    }

    template <class Code>
    Result<> count_digits(const View<SweepPlan>& plan) {
        using Kernel = DigitCount<Code>;
        // A block counts in 32 bits.
        const u64 blocks = std::min(divide_up(count, Kernel::tile),
                                    std::max<u64>(6 * device.compute_units, (count >> 31) + 1));
        return submit<Kernel::count_digits>(stream, Shape{Grid{blocks}, Block{Kernel::threads}},
                                            keys[0], count, order, plan);
    }

    template <class Alone, class With32, class With64>
    Result<> by_value_size() {
        const u32 size = value_type.units == 1 ? value_type.unit : 0;
        return value_type.units == 0 ? in_sweeps<Alone>()
               : size == 4           ? in_sweeps<With32>()
               : size == 8           ? in_sweeps<With64>()
                                     : in_sweeps<SweepAny>();
    }

    Result<> run() {
        ACCEL_TRY(keys[1], stream.allocate<std::byte>(keys[0].size(), uninitialized));
        if (!values[0].empty()) {
            ACCEL_TRY(values[1], stream.allocate<std::byte>(values[0].size(), uninitialized));
        }
        return device.backend == Backend::cpu ? in_chunks()
               : order.bytes == 4 ? by_value_size<Sweep32, Sweep32With32, Sweep32With64>()
               : order.bytes == 8 ? by_value_size<Sweep64, Sweep64With32, Sweep64With64>()
                                  : in_sweeps<SweepAny>();
    }
};

} // namespace

Result<> radix_sort(const Stream& stream, const View<std::byte>& keys, const KeyOrder& order,
                    const View<std::byte>& values) {
    const u64 count = keys.size() / order.bytes;
    if (count < 2) {
        return success();
    }
    const ElementType value_type = element_type(values.size() / count, bytes_of(values).address);
    return RadixSort{stream, info_of(stream), order, value_type, count, {keys, {}}, {values, {}}}
        .run();
}

} // namespace accel::detail::algorithms
