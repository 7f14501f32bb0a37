// Holds each rule of interval.hpp against the operation that it stands for, on every pair of
// intervals of a few bits.
#include <accel/detail/condition.hpp>

#include <doctest/doctest.h>

#include <functional>

namespace {

using namespace accel::detail;
using intervals::Exact;
using intervals::ExactUnsigned;
using i64 = std::int64_t;

/// Two integers of one width.
struct Pair {
    Exact a;
    Exact b;
    unsigned bits;

    [[nodiscard]] Exact ua() const { return a & (intervals::modulus(bits) - 1); }
    [[nodiscard]] Exact ub() const { return b & (intervals::modulus(bits) - 1); }
    [[nodiscard]] Interval any() const { return intervals::whole(bits); }
    [[nodiscard]] Interval is(Exact value) const {
        const auto number = static_cast<i64>(static_cast<u64>(value) << (64 - bits)) >> (64 - bits);
        return {number, number};
    }
    [[nodiscard]] ExactUnsigned product() const {
        return static_cast<ExactUnsigned>(ua()) * static_cast<ExactUnsigned>(ub());
    }
    [[nodiscard]] bool has(Relation relation) const {
        const std::array holds{a == b,      a != b,       a<b, a >= b, a> b, a <= b,
                               ua() < ub(), ua() >= ub(), ua() > ub(),       ua() <= ub()};
        return holds.at(static_cast<std::size_t>(relation));
    }
};

Interval truth(bool holds) { return holds ? intervals::yes : intervals::no; }

struct Rule {
    Operation operation;
    /// What the operation can give for one pair.
    std::function<Interval(Pair)> exact;
    int relation = 0;
};

std::vector<Rule> all_rules() {
    using enum Operation;
    std::vector<Rule> rules{
        {add, [](Pair p) { return p.is(p.a + p.b); }},
        {subtract, [](Pair p) { return p.is(p.a - p.b); }},
        {multiply, [](Pair p) { return p.is(p.a * p.b); }},
        {product_overflows, [](Pair p) { return truth(p.product() >> p.bits != 0); }},
        {divide, [](Pair p) { return p.b == 0 ? p.any() : p.is(p.a / p.b); }},
        {divide_unsigned, [](Pair p) { return p.b == 0 ? p.any() : p.is(p.ua() / p.ub()); }},
        {remainder, [](Pair p) { return p.b == 0 ? p.any() : p.is(p.a % p.b); }},
        {remainder_unsigned, [](Pair p) { return p.b == 0 ? p.any() : p.is(p.ua() % p.ub()); }},
        {bit_and, [](Pair p) { return p.is(p.a & p.b); }},
        {bit_or, [](Pair p) { return p.is(p.a | p.b); }},
        {bit_xor, [](Pair p) { return p.is(p.a ^ p.b); }},
        {shift_left, [](Pair p) { return p.ub() >= p.bits ? p.any() : p.is(p.ua() << p.b); }},
        {shift_right, [](Pair p) { return p.ub() >= p.bits ? p.any() : p.is(p.a >> p.b); }},
        {shift_right_unsigned,
         [](Pair p) { return p.ub() >= p.bits ? p.any() : p.is(p.ua() >> p.b); }},
    };
    for (int number = 0; number <= static_cast<int>(Relation::not_above); ++number) {
        const auto relation = static_cast<Relation>(number);
        rules.push_back({compare, [=](Pair p) { return truth(p.has(relation)); }, number});
        rules.push_back(
            {where, [=](Pair p) { return p.has(relation) ? p.is(p.a) : Interval{}; }, number});
    }
    return rules;
}

Interval apply(Operation operation, unsigned bits, std::array<Interval, 3> operands,
               int detail = 0) {
    return evaluate({operation, bits, {0, 1, 2}, detail}, operands);
}

bool covers(Interval outer, Interval inner) {
    return inner.empty() || (outer.has(inner.lo) && outer.has(inner.hi));
}

std::vector<Interval> all_intervals(unsigned bits) {
    const Interval all = intervals::whole(bits);
    std::vector<Interval> found;
    for (i64 lo = all.lo; lo <= all.hi; ++lo) {
        for (i64 hi = lo; hi <= all.hi; ++hi) {
            found.push_back({lo, hi});
        }
    }
    return found;
}

/// Counts the pairs of intervals for which the rule's result, less `trim` at its ends, leaves out a
/// value or is outside the type.
int count_errors(const Rule& rule, unsigned bits, Interval trim = {0, 0}) {
    const Interval all = intervals::whole(bits);
    int errors = 0;
    // For each b, what the members of `a` give with it.
    std::vector<Interval> columns;
    for (const Interval a : all_intervals(bits)) {
        columns.resize(a.is_single() ? 0 : columns.size());
        columns.resize(std::size_t{1} << bits);
        const auto column = [&](i64 b) -> Interval& {
            return columns[static_cast<std::size_t>(b - all.lo)];
        };
        for (i64 b = all.lo; b <= all.hi; ++b) {
            column(b) = intervals::join(column(b), rule.exact({a.hi, b, bits}));
        }
        for (i64 lo = all.lo; lo <= all.hi; ++lo) {
            Interval exact;
            for (i64 hi = lo; hi <= all.hi; ++hi) {
                exact = intervals::join(exact, column(hi));
                const Interval got = apply(rule.operation, bits, {a, {lo, hi}}, rule.relation);
                const bool is_right =
                    covers({got.lo + trim.lo, got.hi - trim.hi}, exact) && covers(all, got);
                errors += is_right ? 0 : 1;
            }
        }
    }
    return errors;
}

TEST_CASE("intervals: each rule holds every result, at 1 to 5 bits") {
    for (const Rule& rule : all_rules()) {
        CAPTURE(rule.operation);
        CAPTURE(rule.relation);
        for (unsigned bits = 1; bits <= 5; ++bits) {
            CHECK(count_errors(rule, bits) == 0);
        }
    }
}

TEST_CASE("intervals: a rule that is off by one at either end is caught") {
    for (const Rule& rule : all_rules()) {
        CAPTURE(rule.operation);
        CHECK(count_errors(rule, 3, {1, 0}) > 0);
        CHECK(count_errors(rule, 3, {0, 1}) > 0);
    }
}

TEST_CASE("intervals: single values give exact results, at 8 bits") {
    for (const Rule& rule : all_rules()) {
        int errors = 0;
        for (i64 a = -128; a < 128; ++a) {
            for (i64 b = -128; b < 128; ++b) {
                const Interval got = apply(rule.operation, 8, {{{a, a}, {b, b}}}, rule.relation);
                errors += got == rule.exact({a, b, 8}) ? 0 : 1;
            }
        }
        CAPTURE(rule.operation);
        CHECK(errors == 0);
    }
}

TEST_CASE("intervals: the rules hold at the edges of 32 and 64 bits") {
    for (const unsigned bits : {32U, 64U}) {
        const auto [least, most] = intervals::whole(bits);
        const i64 root = i64{1} << bits / 2;
        const std::array<i64, 10> edges{least, least + 1, -root, -1,       0,
                                        1,     bits - 1,  root,  most - 1, most};
        std::vector<std::span<const i64>> runs;
        for (std::size_t first = 0; first < edges.size(); ++first) {
            for (std::size_t count = 1; first + count <= edges.size(); ++count) {
                runs.push_back(std::span(edges).subspan(first, count));
            }
        }
        const auto holds = [&](const Rule& rule, std::span<const i64> as, std::span<const i64> bs) {
            const Interval got =
                apply(rule.operation, bits, {{{as.front(), as.back()}, {bs.front(), bs.back()}}},
                      rule.relation);
            return std::ranges::all_of(as, [&](i64 a) {
                return std::ranges::all_of(
                    bs, [&](i64 b) { return covers(got, rule.exact({a, b, bits})); });
            });
        };
        for (const Rule& rule : all_rules()) {
            CAPTURE(rule.operation);
            CHECK(std::ranges::all_of(runs, [&](auto as) {
                return std::ranges::all_of(runs, [&](auto bs) { return holds(rule, as, bs); });
            }));
        }
    }
}

TEST_CASE("intervals: conversions hold every result, from 8 bits") {
    int errors = 0;
    Interval extended;
    Interval truncated;
    for (const Interval a : all_intervals(8)) {
        extended = intervals::join(a.is_single() ? Interval{} : extended, {a.hi & 255, a.hi & 255});
        truncated = intervals::join(a.is_single() ? Interval{} : truncated, Pair{0, 0, 5}.is(a.hi));
        errors += apply(Operation::zero_extend, 8, {a}) == extended ? 0 : 1;
        errors += apply(Operation::truncate, 5, {a}) == truncated ? 0 : 1;
    }
    CHECK(errors == 0);
}

TEST_CASE("intervals: in_steps keeps each value that a loop reaches, at 5 bits") {
    int errors = 0;
    int narrowed = 0;
    for (const Interval a : all_intervals(5)) {
        for (i64 start = a.lo; start <= a.hi; ++start) {
            for (i64 step = -16; step < 16; ++step) {
                const Interval got =
                    apply(Operation::in_steps, 5, {a, {start, start}, {step, step}});
                narrowed += got != a ? 1 : 0;
                i64 value = start;
                for (int turn = 0; turn < 32 && a.has(value); ++turn) {
                    errors += got.has(value) ? 0 : 1;
                    value = Pair{0, 0, 5}.is(value + step).lo;
                }
            }
        }
    }
    CHECK(errors == 0);
    CHECK(narrowed > 0);
}

TEST_CASE("intervals: a value that is never computed has no members, and hides none of another") {
    constexpr Interval some{2, 5};
    CHECK(apply(Operation::add, 8, {some, {}}).empty());
    CHECK(apply(Operation::join, 8, {{{}, some}}) == some);
    CHECK(apply(Operation::choose, 8, {intervals::maybe, {}, some}) == some);
    CHECK(apply(Operation::choose, 8, {intervals::yes, {}, some}).empty());
    CHECK(apply(Operation::is_within, 8, {{{}, some}}) == intervals::yes);
    CHECK(apply(Operation::is_within, 8, {some, {2, 4}}) == intervals::no);
    CHECK(apply(Operation::is_within, 8, {some, {3, 5}}) == intervals::no);
}

} // namespace
