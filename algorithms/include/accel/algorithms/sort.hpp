// Sorting in place. Every sort is stable, and takes temporary memory for one more copy of the data.
//
// Numbers are sorted by their bits, with no comparator or with std::less or std::greater. Then -0
// is less than +0, and NaNs come last in either direction. Any other comparator must be a strict
// weak order, and needs a file of accel_add_sources. If it panics, the ranges' contents are
// unspecified.
#pragma once

#include <accel/algorithms/detail/dispatch.hpp>
#include <accel/algorithms/detail/merge_sort.hpp>

#include <functional>

namespace accel {
namespace detail::algorithms {

template <class Less, class T>
concept Descends = OneOf<Less, std::greater<>, std::greater<T>, std::ranges::greater>;

/// The library has a kernel for this order.
template <class Less, class T>
concept OrdersNumbers =
    Number<T> && (OneOf<Less, std::less<>, std::less<T>, std::ranges::less> || Descends<Less, T>);

/// The same memory, whatever its elements.
template <class Byte = std::byte, class M>
View<Byte> as_bytes(M& memory) {
    return Access::make<View<Byte>>(Access::state(memory));
}

/// `values` is empty, or has an element of some size for each key.
Result<> radix_sort(const Stream& stream, const View<std::byte>& keys, const KeyOrder& order,
                    const View<std::byte>& values);

template <class Key, class Value, class Less>
Result<> merge_sort(const Stream& stream, const View<Key>& keys, const View<Value>& values,
                    const Less& less) {
    using Kernel = MergeSort<Key, Value, Crossing<Less>>;
    using From = Origin<Less, Kernel::threads>;
    const u64 count = keys.size();
    if (count < 2) {
        return success();
    }
    const Style style = style_for(stream);
    const u64 tile = style == Style::serial ? Kernel::tile_alone : Kernel::tile;
    const u64 tiles = divide_up(count, tile);
    View<Key> all_keys[2] = {keys, {}};
    View<Value> all_values[2] = {values, {}};
    ACCEL_TRY(all_keys[1], stream.allocate<Key>(count, uninitialized));
    ACCEL_TRY(all_values[1], stream.allocate<Value>(values.size(), uninitialized));
    ACCEL_TRY(auto splits, stream.allocate<u64>(tiles, uninitialized));
    ACCEL_TRY(auto status, stream.allocate<u32>(1, uninitialized));

    // The first kernel writes where the rounds have to start if they are to end in the user's
    // memory.
    const Shape shape = shape_for<Kernel>(style, tiles);
    auto from = static_cast<u32>(std::bit_width(tiles - 1) % 2);
    ACCEL_TRY((submit<Kernel::sort, From>(stream, shape, all_keys[0], all_keys[1], all_values[0],
                                          all_values[1], count, from == 1, status, less)));
    for (u64 run = 1; run < tiles; run *= 2, from = 1 - from) {
        const MergeRound round{count, run * tile, 2 * run - 1};
        ACCEL_TRY((submit<Kernel::split, From>(stream, Threads{tiles}, all_keys[from], splits,
                                               round, status, less)));
        ACCEL_TRY((submit<Kernel::merge, From>(stream, shape, all_keys[from], all_keys[1 - from],
                                               all_values[from], all_values[1 - from], splits,
                                               round, less)));
    }
    return success();
}

template <class Where, class Key, class Value, class Less>
Result<> sort_pairs(const Where& where, const View<Key>& keys, const View<Value>& values,
                    const Less& less) {
    return in_order(where, [&](const Stream& stream) {
        if constexpr (OrdersNumbers<Less, Key>) {
            return radix_sort(stream, as_bytes(keys), key_order<Key>(Descends<Less, Key>),
                              as_bytes(values));
        } else {
            return merge_sort(stream, keys, values, less);
        }
    });
}

} // namespace detail::algorithms

template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Output Keys,
          class Less = std::less<>>
Result<> sort(const Where& where, Keys&& keys, const Less& less = {}) {
    using namespace detail::algorithms;
    return sort_pairs(where, View<ValueOf<Keys>>(keys), View<NoValue>(), less);
}

/// Sorts the keys, and moves each value with its key.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Output Keys,
          detail::algorithms::Output Values, class Less = std::less<>>
Result<> sort_by_key(const Where& where, Keys&& keys, Values&& values, const Less& less = {}) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "sort_by_key", "range of values", values.size(), keys.size()));
    ACCEL_TRY(check_apart(where, "sort_by_key", "the keys and the values", keys, values));
    return sort_pairs(where, View<ValueOf<Keys>>(keys), View<ValueOf<Values>>(values), less);
}

} // namespace accel
