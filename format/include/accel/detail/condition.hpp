// What a launch has to satisfy before it may take a variant of its kernel. accel-cc writes a
// condition, and core evaluates it.
//
// It is a list of steps. Each gives the interval that some value has in all the threads of the
// launch, from the launch's size, the bytes of its arguments, and earlier steps.
#pragma once

#include <accel/detail/interval.hpp>
#include <accel/detail/wire.hpp>

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace accel::detail {

/// From `truncate` on, most are the rule of that name in interval.hpp.
enum class Operation {
    /// The integer at the offset `detail` in the arguments.
    argument,
    /// The Quantity `detail`, which is the same in all threads.
    quantity,
    /// From `detail` to `last`.
    constant,

    // These take one operand.
    truncate,
    zero_extend,

    // These take two.
    add,
    subtract,
    multiply,
    product_overflows,
    divide,
    divide_unsigned,
    remainder,
    remainder_unsigned,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    shift_right_unsigned,
    /// `detail` is the Relation of these two.
    where,
    compare,
    /// From the least member of the first to the greatest of the second.
    from_to,
    join,
    /// Yes if each member of the first is in the second, and else no.
    is_within,

    // These take three.
    choose,
    in_steps,
};

constexpr std::size_t operand_count(Operation operation) {
    return operation < Operation::truncate ? 0
           : operation < Operation::add    ? 1
           : operation < Operation::choose ? 2
                                           : 3;
}

struct Step {
    Operation operation = Operation::constant;
    u32 bits = 64;
    /// The positions of earlier steps.
    std::array<u32, 3> operands{};
    std::int64_t detail = 0;
    std::int64_t last = 0;

    [[nodiscard]] bool is_input() const { return operation < Operation::constant; }
    auto fields() {
        return std::tie(operation, bits, operands[0], operands[1], operands[2], detail, last);
    }
    auto operator<=>(const Step&) const = default;
};

struct Requirement {
    /// A boolean that must never be false.
    u32 step = 0;
    /// What it means if it may be, for a user: "the buffers may overlap".
    std::string otherwise;

    auto fields() { return std::tie(step, otherwise); }
};

struct Condition {
    /// The inputs come first.
    std::vector<Step> steps;
    std::vector<Requirement> requirements;

    auto fields() { return std::tie(steps, requirements); }
};

/// What a condition may read of a launch.
struct LaunchFacts {
    const void* arguments;
    std::array<u64, launch_wide_quantities> quantities;
};

inline Interval read_input(const Step& step, const LaunchFacts& launch) {
    u64 value = 0;
    if (step.operation == Operation::quantity) {
        value = launch.quantities[static_cast<std::size_t>(step.detail)];
    } else {
        std::memcpy(&value, static_cast<const std::byte*>(launch.arguments) + step.detail,
                    (step.bits + 7) / 8);
    }
    const auto number = static_cast<std::int64_t>(value << (64 - step.bits)) >> (64 - step.bits);
    return {number, number};
}

/// For any step but an input. `earlier` has the values of the steps before it.
inline Interval evaluate(const Step& step, std::span<const Interval> earlier) {
    namespace rule = intervals;
    std::array<Interval, 3> operands{rule::no, rule::no, rule::no};
    for (std::size_t i = 0; i < operand_count(step.operation); ++i) {
        operands[i] = earlier[step.operands[i]];
    }
    const auto& [a, b, c] = operands;
    switch (step.operation) {
    case Operation::constant:
        return {step.detail, step.last};
    case Operation::join:
        return rule::join(a, b);
    case Operation::is_within:
        return a.empty() || (b.has(a.lo) && b.has(a.hi)) ? rule::yes : rule::no;
    case Operation::choose:
        return rule::choose(a, b, c);
    case Operation::in_steps:
        return rule::in_steps(a, b, c, step.bits);
    default:
        break;
    }
    if (a.empty() || b.empty()) {
        return {};
    }
    switch (step.operation) {
    case Operation::truncate:
        return rule::truncate(a, step.bits);
    case Operation::zero_extend:
        return rule::zero_extend(a, step.bits);
    case Operation::add:
        return rule::add(a, b, step.bits);
    case Operation::subtract:
        return rule::subtract(a, b, step.bits);
    case Operation::multiply:
        return rule::multiply(a, b, step.bits);
    case Operation::product_overflows:
        return rule::product_overflows(a, b, step.bits);
    case Operation::divide:
        return rule::divide(a, b, step.bits);
    case Operation::divide_unsigned:
        return rule::divide_unsigned(a, b, step.bits);
    case Operation::remainder:
        return rule::remainder(a, b, step.bits);
    case Operation::remainder_unsigned:
        return rule::remainder_unsigned(a, b, step.bits);
    case Operation::bit_and:
        return rule::bit_and(a, b, step.bits);
    case Operation::bit_or:
        return rule::bit_or(a, b, step.bits);
    case Operation::bit_xor:
        return rule::bit_xor(a, b, step.bits);
    case Operation::shift_left:
        return rule::shift_left(a, b, step.bits);
    case Operation::shift_right:
        return rule::shift_right(a, b, step.bits);
    case Operation::shift_right_unsigned:
        return rule::shift_right_unsigned(a, b, step.bits);
    case Operation::where:
        return rule::where(a, static_cast<Relation>(step.detail), b, step.bits);
    case Operation::compare:
        return rule::compare(a, static_cast<Relation>(step.detail), b, step.bits);
    case Operation::from_to:
        return {a.lo, b.hi};
    default:
        return rule::whole(step.bits);
    }
}

/// Returns the first requirement that the launch does not surely meet, or null. `values` has room
/// for each step.
inline const Requirement* find_unmet(const Condition& condition, const LaunchFacts& launch,
                                     std::span<Interval> values) {
    for (std::size_t i = 0; i < condition.steps.size(); ++i) {
        const Step& step = condition.steps[i];
        values[i] = step.is_input() ? read_input(step, launch) : evaluate(step, values);
    }
    const auto unmet = std::ranges::find_if(
        condition.requirements, [&](const Requirement& each) { return values[each.step].has(0); });
    return unmet != condition.requirements.end() ? &*unmet : nullptr;
}

} // namespace accel::detail
