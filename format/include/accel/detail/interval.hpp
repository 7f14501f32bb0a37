// The rules of interval arithmetic, on which each variant's condition rests.
//
// An interval holds integers of 1 to 64 bits, read as signed, so a boolean's true is -1. Arithmetic
// wraps. A rule's result holds every value that the operation can give for members of its operands,
// and is the whole type where that is unknown. tests/variants checks each rule exhaustively.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace accel::detail {

/// From `lo` to `hi`, both included. An empty one is a value that no thread ever computes.
struct Interval {
    std::int64_t lo = 0;
    std::int64_t hi = -1;

    [[nodiscard]] constexpr bool empty() const { return lo > hi; }
    [[nodiscard]] constexpr bool is_single() const { return lo == hi; }
    [[nodiscard]] constexpr bool has(std::int64_t value) const {
        return lo <= value && value <= hi;
    }
    bool operator==(const Interval&) const = default;
};

/// Each stands beside its opposite. The last four compare as unsigned.
enum class Relation {
    equal,
    unequal,
    less,
    at_least,
    greater,
    at_most,
    below,
    not_below,
    above,
    not_above,
};

/// Unless a rule says otherwise, its operands are not empty.
namespace intervals {

using i64 = std::int64_t;
__extension__ using Exact = __int128;
__extension__ using ExactUnsigned = unsigned __int128;

/// An interval before it wraps.
struct Bounds {
    Exact lo;
    Exact hi;
};

inline constexpr Interval yes{-1, -1};
inline constexpr Interval no{0, 0};
inline constexpr Interval maybe{-1, 0};

constexpr Exact modulus(unsigned bits) { return Exact{1} << bits; }

constexpr Interval whole(unsigned bits) {
    return {static_cast<i64>(-modulus(bits - 1)), static_cast<i64>(modulus(bits - 1) - 1)};
}

constexpr Interval wrap(Bounds x, unsigned bits) {
    const Interval all = whole(bits);
    const Exact lo = ((x.lo - all.lo) & (modulus(bits) - 1)) + all.lo;
    if (x.hi - x.lo > all.hi - lo) {
        return all;
    }
    return {static_cast<i64>(lo), static_cast<i64>(lo + (x.hi - x.lo))};
}

constexpr Bounds as_unsigned(Interval x, unsigned bits) {
    if (x.lo >= 0) {
        return {x.lo, x.hi};
    }
    return x.hi < 0 ? Bounds{x.lo + modulus(bits), x.hi + modulus(bits)}
                    : Bounds{0, modulus(bits) - 1};
}

/// For an operation that is monotonic in each operand.
template <class Operation>
constexpr Bounds at_corners(Bounds a, Bounds b, Operation operation) {
    const auto [lo, hi] = std::minmax({operation(a.lo, b.lo), operation(a.lo, b.hi),
                                       operation(a.hi, b.lo), operation(a.hi, b.hi)});
    return {lo, hi};
}

/// Either may be empty.
constexpr Interval join(Interval a, Interval b) {
    return a.empty() ? b : b.empty() ? a : Interval{std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

constexpr Interval add(Interval a, Interval b, unsigned bits) {
    return wrap({Exact{a.lo} + b.lo, Exact{a.hi} + b.hi}, bits);
}

constexpr Interval subtract(Interval a, Interval b, unsigned bits) {
    return wrap({Exact{a.lo} - b.hi, Exact{a.hi} - b.lo}, bits);
}

constexpr Interval multiply(Interval a, Interval b, unsigned bits) {
    return wrap(at_corners({a.lo, a.hi}, {b.lo, b.hi}, [](Exact x, Exact y) { return x * y; }),
                bits);
}

/// Whether the unsigned product wraps.
constexpr Interval product_overflows(Interval a, Interval b, unsigned bits) {
    const auto wraps = [&](Exact x, Exact y) {
        return (static_cast<ExactUnsigned>(x) * static_cast<ExactUnsigned>(y)) >> bits != 0;
    };
    const Bounds x = as_unsigned(a, bits);
    const Bounds y = as_unsigned(b, bits);
    return wraps(x.lo, y.lo) ? yes : wraps(x.hi, y.hi) ? maybe : no;
}

// A GPU divides by zero without a fault, and the result may be anything.

constexpr Interval divide(Interval a, Interval b, unsigned bits) {
    if (b.has(0)) {
        return whole(bits);
    }
    return wrap(at_corners({a.lo, a.hi}, {b.lo, b.hi}, [](Exact x, Exact y) { return x / y; }),
                bits);
}

constexpr Interval divide_unsigned(Interval a, Interval b, unsigned bits) {
    const Bounds x = as_unsigned(a, bits);
    const Bounds y = as_unsigned(b, bits);
    return y.lo == 0 ? whole(bits) : wrap({x.lo / y.hi, x.hi / y.lo}, bits);
}

constexpr Interval remainder_unsigned(Interval a, Interval b, unsigned bits) {
    const Bounds x = as_unsigned(a, bits);
    const Bounds y = as_unsigned(b, bits);
    if (y.lo == 0) {
        return whole(bits);
    }
    if (x.hi < y.lo || (b.is_single() && x.lo / y.lo == x.hi / y.lo)) {
        return wrap({x.lo % y.lo, x.hi % y.lo}, bits);
    }
    return wrap({0, std::min(x.hi, y.hi - 1)}, bits);
}

constexpr Interval remainder(Interval a, Interval b, unsigned bits) {
    if (b.has(0)) {
        return whole(bits);
    }
    if (a.lo >= 0 && b.lo > 0) {
        return remainder_unsigned(a, b, bits);
    }
    if (a.is_single() && b.is_single()) {
        return wrap({Exact{a.lo} % b.lo, Exact{a.lo} % b.lo}, bits);
    }
    const Exact most = std::max<Exact>(-Exact{b.lo}, b.hi) - 1;
    return wrap({std::clamp<Exact>(a.lo, -most, 0), std::clamp<Exact>(a.hi, 0, most)}, bits);
}

constexpr Interval complement(Interval a) { return {~a.hi, ~a.lo}; }

/// The value, which is not negative, with every bit below its highest set.
constexpr i64 filled(i64 value) {
    return static_cast<i64>(
        modulus(static_cast<unsigned>(64 - std::countl_zero(static_cast<std::uint64_t>(value)))) -
        1);
}

constexpr Interval bit_and(Interval a, Interval b, unsigned bits) {
    if (a.is_single() && b.is_single()) {
        return {a.lo & b.lo, a.lo & b.lo};
    }
    if (a.is_single()) {
        std::swap(a, b);
    }
    if (a.lo < 0) {
        return b.lo < 0 ? whole(bits) : Interval{0, b.hi};
    }
    const i64 most = b.lo < 0 ? a.hi : std::min(a.hi, b.hi);
    if (!b.is_single() || b.lo == 0) {
        return {0, most};
    }
    // A mask that clears only the lowest bits rounds down.
    const auto lowest = static_cast<i64>((Exact{b.lo} & -Exact{b.lo}) - 1);
    const bool rounds = (filled(a.hi) & ~(b.lo | lowest)) == 0;
    return {rounds ? a.lo & ~lowest : 0, most & ~lowest};
}

constexpr Interval bit_or(Interval a, Interval b, unsigned bits) {
    if (a.lo < 0 || b.lo < 0 || (a.is_single() && b.is_single())) {
        return complement(bit_and(complement(a), complement(b), bits));
    }
    return wrap({std::max(a.lo, b.lo), std::min<Exact>(Exact{a.hi} + b.hi, filled(a.hi | b.hi))},
                bits);
}

constexpr Interval bit_xor(Interval a, Interval b, unsigned bits) {
    if (a.is_single() && b.is_single()) {
        return {a.lo ^ b.lo, a.lo ^ b.lo};
    }
    if (b == yes) {
        return complement(a);
    }
    return a.lo < 0 || b.lo < 0 ? whole(bits) : Interval{0, filled(a.hi | b.hi)};
}

/// So may that of a shift by the width or more.
template <class Shift>
constexpr Interval shifted(Bounds a, Interval by, unsigned bits, Shift shift) {
    if (by.lo < 0 || by.hi >= i64{bits}) {
        return whole(bits);
    }
    return wrap(at_corners(a, {by.lo, by.hi}, shift), bits);
}

constexpr Interval shift_left(Interval a, Interval b, unsigned bits) {
    return shifted({a.lo, a.hi}, b, bits, [](Exact x, Exact by) { return x * (Exact{1} << by); });
}

constexpr Interval shift_right(Interval a, Interval b, unsigned bits) {
    return shifted({a.lo, a.hi}, b, bits, [](Exact x, Exact by) { return x >> by; });
}

constexpr Interval shift_right_unsigned(Interval a, Interval b, unsigned bits) {
    return shifted(as_unsigned(a, bits), b, bits, [](Exact x, Exact by) { return x >> by; });
}

/// `bits` is the operand's width, which is under 64. Sign extension needs no rule.
constexpr Interval zero_extend(Interval a, unsigned bits) { return wrap(as_unsigned(a, bits), 64); }
/// `bits` is the result's width.
constexpr Interval truncate(Interval a, unsigned bits) { return wrap({a.lo, a.hi}, bits); }

constexpr Relation opposite(Relation relation) {
    return static_cast<Relation>(static_cast<int>(relation) ^ 1);
}

/// The members of `a` that have the relation to some member of `b`.
constexpr Interval where(Interval a, Relation relation, Interval b, unsigned bits) {
    if (relation == Relation::unequal) {
        if (!b.is_single() || !a.has(b.lo)) {
            return a;
        }
        return a.is_single()
                   ? Interval{}
                   : Interval{a.lo + (a.lo == b.lo ? 1 : 0), a.hi - (a.hi == b.lo ? 1 : 0)};
    }
    const bool is_unsigned = relation >= Relation::below;
    const Bounds other = is_unsigned ? as_unsigned(b, bits) : Bounds{b.lo, b.hi};
    Bounds allowed{-modulus(bits), modulus(bits)};
    if (relation == Relation::equal) {
        allowed = other;
    } else if (relation == Relation::less || relation == Relation::below) {
        allowed.hi = other.hi - 1;
    } else if (relation == Relation::at_most || relation == Relation::not_above) {
        allowed.hi = other.hi;
    } else if (relation == Relation::greater || relation == Relation::above) {
        allowed.lo = other.lo + 1;
    } else {
        allowed.lo = other.lo;
    }
    // `shift` is what the relation adds to the members of the part.
    const auto allowed_in = [&](Bounds part, Exact shift) {
        const Bounds kept{std::max(part.lo, allowed.lo - shift),
                          std::min(part.hi, allowed.hi - shift)};
        return kept.lo > kept.hi ? Interval{} : wrap(kept, bits);
    };
    return join(allowed_in({a.lo, std::min<i64>(a.hi, -1)}, is_unsigned ? modulus(bits) : 0),
                allowed_in({std::max<i64>(a.lo, 0), a.hi}, 0));
}

constexpr Interval compare(Interval a, Relation relation, Interval b, unsigned bits) {
    return where(a, opposite(relation), b, bits).empty() ? yes
           : where(a, relation, b, bits).empty()         ? no
                                                         : maybe;
}

/// `when` is a boolean. Any of the three may be empty.
constexpr Interval choose(Interval when, Interval a, Interval b) {
    return join(when.has(-1) ? a : Interval{}, when.has(0) ? b : Interval{});
}

/// For a variable that starts at `start`, grows by `step` and stays within `a`: the members of `a`
/// that it can reach.
constexpr Interval in_steps(Interval a, Interval start, Interval step, unsigned bits) {
    if (!start.is_single() || !step.is_single() || step.lo <= 0 || !a.has(start.lo) ||
        Exact{a.hi} + step.lo > whole(bits).hi) {
        return a;
    }
    return {start.lo, static_cast<i64>(a.hi - (Exact{a.hi} - start.lo) % step.lo)};
}

} // namespace intervals
} // namespace accel::detail
