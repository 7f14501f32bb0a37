#include "variants/steps.hpp"

#include "variants/calls.hpp"

namespace accel::cc {

StepId Steps::add(const Step& step) {
    const auto [position, is_new] = positions_.try_emplace(step, steps_.size());
    if (is_new) {
        steps_.push_back(step);
    }
    return position->second;
}

StepId Steps::constant(Interval value) {
    value = value.empty() ? Interval{} : value;
    return add({.detail = value.lo, .last = value.hi});
}

StepId Steps::argument(u64 offset, unsigned bits) {
    return add({Operation::argument, bits, {}, static_cast<std::int64_t>(offset)});
}

StepId Steps::quantity(Quantity quantity) {
    return add({Operation::quantity, 64, {}, static_cast<std::int64_t>(quantity)});
}

std::optional<Interval> Steps::known(StepId step) const {
    const Step& found = steps_[step];
    return found.operation == Operation::constant
               ? std::optional(Interval{found.detail, found.last})
               : std::nullopt;
}

std::optional<StepId> Steps::same_as_operand(const Step& step) const {
    const auto& [a, b, c] = step.operands;
    switch (step.operation) {
    case Operation::choose:
        return known(a) == intervals::yes || b == c ? std::optional(b)
               : known(a) == intervals::no          ? std::optional(c)
                                                    : std::nullopt;
    case Operation::join:
        return a == b || known(b) == Interval{} ? std::optional(a)
               : known(a) == Interval{}         ? std::optional(b)
                                                : std::nullopt;
    case Operation::add:
    case Operation::bit_or:
        return known(b) == intervals::no   ? std::optional(a)
               : known(a) == intervals::no ? std::optional(b)
                                           : std::nullopt;
    case Operation::bit_and:
        return known(b) == intervals::yes   ? std::optional(a)
               : known(a) == intervals::yes ? std::optional(b)
                                            : std::nullopt;
    default:
        return {};
    }
}

StepId Steps::make(Operation operation, unsigned bits, std::initializer_list<StepId> operands,
                   std::int64_t detail) {
    Step step{operation, bits, {}, detail};
    std::ranges::copy(operands, step.operands.begin());
    if (const auto same = same_as_operand(step)) {
        return *same;
    }
    std::vector<Interval> values;
    for (const StepId operand : operands) {
        const auto value = known(operand);
        if (!value) {
            return add(step);
        }
        values.push_back(*value);
    }
    step.operands = {0, 1, 2};
    return constant(evaluate(step, values));
}

void Steps::require(StepId holds, const std::string& otherwise) {
    if (known(holds) != intervals::yes) {
        requirements_.try_emplace(holds, otherwise);
    }
}

Condition Steps::condition() const {
    const auto operands_of = [](auto& step) {
        return std::span(step.operands).first(operand_count(step.operation));
    };
    std::vector<bool> is_needed(steps_.size());
    for (std::size_t at = steps_.size(); at-- > 0;) {
        if (is_needed[at] || requirements_.contains(static_cast<StepId>(at))) {
            is_needed[at] = true;
            for (const StepId operand : operands_of(steps_[at])) {
                is_needed[operand] = true;
            }
        }
    }
    Condition condition;
    std::vector<StepId> moved(steps_.size());
    for (const bool takes_inputs : {true, false}) {
        for (std::size_t at = 0; at < steps_.size(); ++at) {
            if (is_needed[at] && steps_[at].is_input() == takes_inputs) {
                moved[at] = static_cast<StepId>(condition.steps.size());
                for (StepId& operand : operands_of(condition.steps.emplace_back(steps_[at]))) {
                    operand = moved[operand];
                }
            }
        }
    }
    // Those with one text become one, as a line may have hundreds of checks.
    for (const auto& [step, otherwise] : requirements_) {
        auto same = std::ranges::find(condition.requirements, otherwise, &Requirement::otherwise);
        if (same == condition.requirements.end()) {
            condition.requirements.push_back({moved[step], otherwise});
        } else {
            condition.steps.push_back({Operation::join, 64, {same->step, moved[step]}});
            same->step = static_cast<StepId>(condition.steps.size() - 1);
        }
    }
    return condition;
}

Interval Steps::in_trial(StepId step, u32 size, u32 block_size) {
    std::vector<Interval>& values = trials_[{size, block_size}];
    while (values.size() <= step) {
        const Step& next = steps_[values.size()];
        if (!next.is_input()) {
            values.push_back(evaluate(next, values));
            continue;
        }
        std::int64_t value = size;
        if (next.operation == Operation::quantity) {
            const auto quantity = static_cast<Quantity>(next.detail);
            value = axis_of(quantity, Quantity::block_size)  ? block_size
                    : axis_of(quantity, Quantity::grid_size) ? size / block_size
                                                             : size;
        }
        values.push_back(intervals::truncate({value, value}, next.bits));
    }
    return values[step];
}

} // namespace accel::cc
