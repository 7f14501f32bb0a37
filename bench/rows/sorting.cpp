// Sorts, selection and histograms beside CUB's, whose results they have to match exactly.
#include "../peer/sorting.hpp"
#include "random_data.hpp"

#include <fmt/format.h>

namespace bench {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Random data, and a copy of it for each side to sort.
template <class T>
struct Unsorted {
    accel::View<T> original;
    accel::View<T> ours;
    accel::View<T> theirs;
    accel::View<T> spare;

    Unsorted(std::size_t count, u64 seed) : original(random_data<T>(count, seed)) {
        for (accel::View<T>* copy : {&ours, &theirs, &spare}) {
            *copy = gpu().allocate<T>(count).value();
        }
    }
};

/// The time leaves out putting the data back. The sort may take one more copy of it, and 5%.
template <class Ours, class Theirs, class... T>
Comparison compare_sorts(Ours ours, Theirs theirs, Unsorted<T>&... data) {
    const Sample accel = [&] {
        (accel::copy(data.original, data.ours).value(), ...);
        return seconds_of([&] { finish(ours()); });
    };
    const Sample peer = [&] {
        (accel::copy(data.original, data.theirs).value(), ...);
        return seconds_of(theirs);
    };
    const auto held = [] {
        const accel::MemoryUsage usage = gpu().memory_usage().value();
        return static_cast<double>(usage.in_use + usage.cached);
    };
    gpu().wait().value();
    gpu().trim().value();
    const double before = held();
    accel();
    const double copies =
        (held() - before) / static_cast<double>(((data.ours.size() * sizeof(T)) + ...));
    peer();
    (require_equal(data.ours, data.theirs), ...);

    Comparison result = compare(accel, peer, 0.3).milliseconds();
    result.note = fmt::format("its temporaries are {:.3f} of the data", copies);
    result.holds = copies <= 1.05 || (data.ours.size() + ...) < 1 << 24;
    return result;
}

Comparison sort_32(std::size_t count) {
    Unsorted<u32> keys(count, 1);
    return compare_sorts(
        [&] { return accel::sort(stream(), keys.ours); },
        [&] { peer::radix_sort(keys.theirs.data(), keys.spare.data(), nullptr, nullptr, count); },
        keys);
}

Comparison sort_pairs(std::size_t count) {
    Unsorted<u32> keys(count, 1);
    Unsorted<u32> values(count, 2);
    return compare_sorts([&] { return accel::sort_by_key(stream(), keys.ours, values.ours); },
                         [&] {
                             peer::radix_sort(keys.theirs.data(), keys.spare.data(),
                                              values.theirs.data(), values.spare.data(), count);
                         },
                         keys, values);
}

Comparison sort_64(std::size_t count) {
    Unsorted<u64> keys(count, 1);
    return compare_sorts([&] { return accel::sort(stream(), keys.ours); },
                         [&] { peer::radix_sort(keys.theirs.data(), keys.spare.data(), count); },
                         keys);
}

Comparison sort_by_comparator(std::size_t count) {
    Unsorted<float> keys(count, 1);
    const auto greater = [](float a, float b) { return a > b; };
    return compare_sorts([&] { return accel::sort(stream(), keys.ours, greater); },
                         [&] { peer::merge_sort(keys.theirs.data(), count); }, keys);
}

/// Each side writes an output of its own.
template <class T, class Ours, class Theirs>
Comparison compare_outputs(std::size_t count, Ours ours, Theirs theirs) {
    const accel::View<T> own = gpu().allocate<T>(count).value();
    const accel::View<T> other = gpu().allocate<T>(count).value();
    const Comparison result =
        compare(timed([&] { finish(ours(own)); }), timed([&] { theirs(other.data()); }), 0.3);
    require_equal(own, other);
    return result.milliseconds();
}

Comparison copy_if(std::size_t count) {
    const auto in = random_data<float>(count, 1);
    auto kept = gpu().allocate<u64>(1).value();
    auto their_kept = gpu().allocate<u64>(1).value();
    const auto is_positive = [](float value) { return value > 0; };
    Comparison result = compare_outputs<float>(
        count, [&](auto& out) { return accel::copy_if(stream(), in, out, kept, is_positive); },
        [&](float* out) { peer::copy_positive(in.data(), out, their_kept.data(), count); });
    require(kept.read(0).value() == their_kept.read(0).value(), "the counts differ");
    return result;
}

template <class T>
Comparison histogram(std::size_t count, int lower, int upper) {
    const auto in = random_data<T>(count, 1);
    return compare_outputs<u32>(
        peer::histogram_bins,
        [&](auto& out) { return accel::histogram(stream(), in, out, lower, upper); },
        [&](u32* out) { peer::histogram(in.data(), out, count); });
}

} // namespace

Group sorting_rows(const Settings& settings) {
    const std::size_t count = std::min<std::size_t>(settings.bytes / 4, 1 << 28);
    return {{"sort/32", 0.95, [=] { return sort_32(count); }},
            {"sort/pairs", 0.9, [=] { return sort_pairs(count); }},
            {"sort/64", 0.9, [=] { return sort_64(count); }},
            {"sort/comparator", 0.9, [=] { return sort_by_comparator(count); }},
            {"copy_if", 0.95, [=] { return copy_if(count); }},
            {"histogram/floats", 0.9, [=] { return histogram<float>(count, -1, 1); }},
            {"histogram/bytes", 0.9, [=] { return histogram<std::uint8_t>(4 * count, 0, 256); }}};
}

} // namespace bench
