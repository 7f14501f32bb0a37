// The launches of gather, lower_bound and histogram.
#include "kernels.hpp"

#include <accel/algorithms/lookup.hpp>

#include <algorithm>
#include <cmath>

namespace accel::detail::algorithms {
namespace {

template <class T>
Result<> count_in_bins(const Stream& stream, const InputNumbers& in, const OutputNumbers& counts,
                       const typename Histogram<T>::Bins& bins) {
    using Kernel = Histogram<T>;
    ACCEL_TRY(accel::fill(stream, counts.bytes, std::byte{}));
    if (in.size() == 0) {
        return success();
    }
    // With 32 copies no two lanes meet in a bank, and a compute unit holds several such blocks.
    constexpr u32 shared_counts = 8192;
    const Style style = style_for(stream);
    const u32 copies = std::min(std::bit_floor(shared_counts / Kernel::slots(bins)),
                                style == Style::serial ? 4U : min_wave_size);
    const u64 blocks = u64{info_of(stream).compute_units} * 6;
    const u64 least = divide_up(u64{4} * shared_counts, Kernel::tile);
    const u64 share = std::clamp<u64>(divide_up(in.size(), blocks * Kernel::tile), least,
                                      (1U << 31) / Kernel::tile) *
                      Kernel::tile;
    Shape shape = shape_of<Kernel>(style, Grid{divide_up(in.size(), share)});
    shape.shared_bytes = sizeof(u32) * Kernel::slots(bins) * copies;
    return submit<Kernel::histogram>(stream, shape, in.bytes, in.size(), share, bins, counts.bytes,
                                     counts.type.bytes, copies);
}

template <class Bound>
Result<> count_integers(const Stream& stream, const InputNumbers& in, const OutputNumbers& counts,
                        Bins<Bound> bounds) {
    const u64 sign = in.type.is_signed ? u64{1} << (8 * in.type.bytes - 1) : 0;
    const u64 range = static_cast<u64>(bounds.upper) - static_cast<u64>(bounds.lower);
    const u64 count = counts.size();
    const IntegerBins bins{sign,
                           static_cast<u64>(bounds.lower) + sign,
                           range,
                           static_cast<u64>(((u128{count % range} << 64) + range - 1) / range),
                           static_cast<u32>(count / range),
                           static_cast<u32>(count)};
    return in.type.bytes == 1   ? count_in_bins<std::uint8_t>(stream, in, counts, bins)
           : in.type.bytes == 2 ? count_in_bins<std::uint16_t>(stream, in, counts, bins)
           : in.type.bytes == 4 ? count_in_bins<u32>(stream, in, counts, bins)
                                : count_in_bins<u64>(stream, in, counts, bins);
}

template <class T>
Result<> count_floats(const Stream& stream, const InputNumbers& in, const OutputNumbers& counts,
                      Bins<double> bounds) {
    const auto round_up = [](double bound) {
        const auto nearest = static_cast<T>(bound);
        return nearest < bound ? std::nextafter(nearest, std::numeric_limits<T>::infinity())
                               : nearest;
    };
    const double scale = static_cast<double>(counts.size()) / (bounds.upper - bounds.lower);
    const FloatBins<T> bins{round_up(bounds.lower), round_up(bounds.upper), static_cast<T>(scale),
                            static_cast<u32>(counts.size())};
    if (!std::isfinite(bins.upper - bins.lower) || !std::isnormal(bins.scale)) {
        return refusal(info_of(stream), "histogram",
                       "the bins are too wide or too narrow for the inputs' type");
    }
    return count_in_bins<T>(stream, in, counts, bins);
}

} // namespace

Result<> run_gather(const Stream& stream, const View<const std::byte>& in, std::size_t element_size,
                    const InputNumbers& indices, const View<std::byte>& out) {
    const ElementType type =
        element_type(element_size, bytes_of(in).address, bytes_of(out).address);
    return submit<gather>(stream, Threads{indices.size()}, in, in.size() / element_size, type,
                          indices.bytes, indices.type, out);
}

Result<> run_lower_bound(const Stream& stream, const View<const std::byte>& sorted,
                         const View<const std::byte>& needles, const KeyOrder& order,
                         const OutputNumbers& out) {
    return submit<lower_bound>(stream, Threads{out.size()}, sorted, sorted.size() / order.bytes,
                               needles, order, out.bytes, out.type.bytes);
}

template <class Bound>
Result<> run_histogram(const Stream& stream, const InputNumbers& in, const OutputNumbers& counts,
                       Bins<Bound> bins) {
    if (counts.size() == 0 || counts.size() > INT32_MAX) {
        return refusal(info_of(stream), "histogram",
                       "there are " + std::to_string(counts.size()) +
                           " counts, and there must be from 1 to 2^31 - 1");
    }
    if (!(bins.lower < bins.upper)) {
        return refusal(info_of(stream), "histogram", "the lower bound is not below the upper one");
    }
    if constexpr (std::integral<Bound>) {
        return count_integers(stream, in, counts, bins);
    } else {
        return in.type.bytes == 4 ? count_floats<float>(stream, in, counts, bins)
                                  : count_floats<double>(stream, in, counts, bins);
    }
}

template Result<> run_histogram(const Stream&, const InputNumbers&, const OutputNumbers&,
                                Bins<std::int64_t>);
template Result<> run_histogram(const Stream&, const InputNumbers&, const OutputNumbers&,
                                Bins<u64>);
template Result<> run_histogram(const Stream&, const InputNumbers&, const OutputNumbers&,
                                Bins<double>);

} // namespace accel::detail::algorithms
