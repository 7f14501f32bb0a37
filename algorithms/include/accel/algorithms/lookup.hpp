// Algorithms that go between elements and positions. An output overlaps no input.
#pragma once

#include <accel/algorithms/sort.hpp>

namespace accel {
namespace detail::algorithms {

template <class M>
concept OfIntegers =
    std::integral<ValueOf<M>> && !std::same_as<ValueOf<M>, bool> && sizeof(ValueOf<M>) <= 8;

/// A range of numbers whose type is known only at run time.
template <class Byte>
struct Numbers {
    View<Byte> bytes;
    NumberType type;

    template <class M>
    explicit Numbers(M& memory) : bytes(as_bytes<Byte>(memory)), type(number_type<ValueOf<M>>) {}

    [[nodiscard]] u64 size() const { return bytes.size() / type.bytes; }
};

using InputNumbers = Numbers<const std::byte>;
using OutputNumbers = Numbers<std::byte>;

/// Even bins, which reach from `lower` up to `upper`. Integers keep their bits.
template <class Bound>
struct Bins {
    Bound lower;
    Bound upper;
};

template <class T>
using BoundFor = std::conditional_t<
    std::floating_point<T>, double,
    std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, u64, std::int64_t>>;

Result<> run_gather(const Stream& stream, const View<const std::byte>& in, std::size_t element_size,
                    const InputNumbers& indices, const View<std::byte>& out);
Result<> run_lower_bound(const Stream& stream, const View<const std::byte>& sorted,
                         const View<const std::byte>& needles, const KeyOrder& order,
                         const OutputNumbers& out);
template <class Bound>
Result<> run_histogram(const Stream& stream, const InputNumbers& in, const OutputNumbers& counts,
                       Bins<Bound> bins);

template <class T, class Needle, class Position, class Less>
struct Search {
    static void lower_bound(Span<const T> sorted, const Needle* needles, Position* out, Less less) {
        const Needle needle = needles[index()];
        out[index()] = static_cast<Position>(
            search(sorted.size(), [&](u64 i) { return less(sorted.data()[i], needle); }));
    }
};

/// Refuses an integer type for results that may be as great as `most`.
template <class T, class Where>
Result<> check_holds(const Where& where, const char* algorithm, u64 most) {
    if (most > static_cast<u64>(std::numeric_limits<T>::max())) {
        return refusal(info_of(where), algorithm,
                       "a result may be as great as " + std::to_string(most) +
                           ", which the output's type cannot hold: use a wider one");
    }
    return success();
}

} // namespace detail::algorithms

/// out[i] = in[indices[i]]. An index that is out of range panics.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Input Indices, detail::algorithms::OutputFor<In> Out>
    requires detail::algorithms::OfIntegers<Indices>
Result<> gather(const Where& where, In&& in, Indices&& indices, Out&& out) {
    using namespace detail::algorithms;
    ACCEL_TRY(check_length(where, "gather", "output", out.size(), indices.size()));
    ACCEL_TRY(check_apart(where, "gather", "the output and the input", out, in));
    ACCEL_TRY(check_apart(where, "gather", "the output and the indices", out, indices));
    return in_order(where, [&](const Stream& stream) {
        return run_gather(stream, as_bytes<const std::byte>(in), sizeof(ValueOf<In>),
                          InputNumbers(indices), as_bytes(out));
    });
}

/// out[i] is the first position in `sorted` whose element is not less than needles[i], or else its
/// size. Numbers in the order of sort need no accel_add_sources. There -0 and +0 count as equal,
/// and so do all NaNs.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input Sorted,
          detail::algorithms::Input Needles, detail::algorithms::Output Out,
          class Less = std::less<>>
    requires detail::algorithms::OfIntegers<Out>
Result<> lower_bound(const Where& where, Sorted&& sorted, Needles&& needles, Out&& out,
                     const Less& less = {}) {
    using namespace detail::algorithms;
    using T = ValueOf<Sorted>;
    ACCEL_TRY(check_length(where, "lower_bound", "output", out.size(), needles.size()));
    ACCEL_TRY(check_apart(where, "lower_bound", "the output and the sorted range", out, sorted));
    ACCEL_TRY(check_apart(where, "lower_bound", "the output and the needles", out, needles));
    ACCEL_TRY(check_holds<ValueOf<Out>>(where, "lower_bound", sorted.size()));
    if constexpr (OrdersNumbers<Less, T> && std::same_as<T, ValueOf<Needles>>) {
        return in_order(where, [&](const Stream& stream) {
            return run_lower_bound(stream, as_bytes<const std::byte>(sorted),
                                   as_bytes<const std::byte>(needles),
                                   key_order<T>(Descends<Less, T>), OutputNumbers(out));
        });
    } else {
        using Kernel = Search<T, ValueOf<Needles>, ValueOf<Out>, detail::Crossing<Less>>;
        return submit<Kernel::lower_bound, detail::Origin<Less>>(where, Threads{out.size()}, sorted,
                                                                 needles, out, less);
    }
}

/// Sets each element of `counts` to the number of inputs in its bin. The bins are of equal width,
/// and reach from `lower` up to `upper`, which is outside. Inputs outside, and NaNs, are left out.
/// The counts have 32 or 64 bits.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Counts, class Lower, class Upper>
    requires(detail::algorithms::OfIntegers<Counts> && sizeof(detail::ValueOf<Counts>) >= 4 &&
             (detail::algorithms::OfIntegers<In>
                  ? std::integral<Lower> && std::integral<Upper>
                  : detail::algorithms::OneOf<detail::ValueOf<In>, float, double>))
Result<> histogram(const Where& where, In&& in, Counts&& counts, Lower lower, Upper upper) {
    using namespace detail::algorithms;
    using Bound = BoundFor<ValueOf<In>>;
    ACCEL_TRY(check_apart(where, "histogram", "the counts and the input", counts, in));
    ACCEL_TRY(check_holds<ValueOf<Counts>>(where, "histogram", in.size()));
    if constexpr (std::integral<Bound>) {
        if (!std::in_range<Bound>(+lower) || !std::in_range<Bound>(+upper)) {
            return refusal(info_of(where), "histogram", "a bound is beyond the inputs' type");
        }
    }
    return in_order(where, [&](const Stream& stream) {
        return run_histogram<Bound>(stream, InputNumbers(in), OutputNumbers(counts),
                                    {static_cast<Bound>(lower), static_cast<Bound>(upper)});
    });
}

/// As above for integers, with one bin for each from 0 on.
template <detail::algorithms::DeviceOrStream Where, detail::algorithms::Input In,
          detail::algorithms::Output Counts>
    requires detail::algorithms::OfIntegers<In>
Result<> histogram(const Where& where, In&& in, Counts&& counts) {
    return accel::histogram(where, in, counts, 0, counts.size());
}

} // namespace accel
