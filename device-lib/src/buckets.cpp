// How the unordered containers grow. The number of buckets decides the order of their elements, so
// the CPU uses this too, and a kernel sees the same order on every device.
#include <cstdint>
#include <unordered_set>

using std::size_t;
using Policy = std::__detail::_Prime_rehash_policy;

namespace {

/// Its buckets would fill any heap, and it leaves room to round up.
constexpr size_t too_many = size_t{1} << 62;

size_t clamped(double count) {
    return count < static_cast<double>(too_many) ? static_cast<size_t>(count) : too_many;
}

size_t capacity(size_t buckets, float load_factor) {
    return clamped(static_cast<double>(buckets) * static_cast<double>(load_factor));
}

bool has_odd_factor(std::uint32_t number) {
    for (std::uint32_t factor = 3; factor * factor <= number; factor += 2) {
        if (number % factor == 0) {
            return true;
        }
    }
    return false;
}

/// A prime spreads keys that share a stride. Past 2^31, where the search would be long, any odd
/// number has to do.
size_t prime_from(size_t least) {
    size_t count = least | 1;
    while (count < size_t{1} << 31 && has_odd_factor(static_cast<std::uint32_t>(count))) {
        count += 2;
    }
    return count;
}

} // namespace

/// One bucket is part of the container itself, so a container that asks for none allocates nothing.
size_t Policy::_M_next_bkt(size_t least) const {
    const size_t buckets = prime_from(least);
    _M_next_resize = capacity(buckets, _M_max_load_factor);
    return buckets;
}

std::pair<bool, size_t> Policy::_M_need_rehash(size_t buckets, size_t elements,
                                               size_t added) const {
    const size_t wanted = elements + added;
    if (wanted > _M_next_resize) {
        // The container clears this when its load factor changes.
        _M_next_resize = capacity(buckets, _M_max_load_factor);
    }
    if (wanted <= _M_next_resize) {
        return {false, 0};
    }
    // The heap never joins freed blocks, so the first step skips the smallest sizes.
    constexpr size_t fewest = 11;
    const size_t needed =
        clamped(static_cast<double>(wanted) / static_cast<double>(_M_max_load_factor)) + 1;
    return {true, _M_next_bkt(std::max(std::max(needed, fewest), buckets * _S_growth_factor))};
}
