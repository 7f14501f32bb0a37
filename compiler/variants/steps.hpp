// Writing a variant's condition.
#pragma once

#include "support/llvm.hpp"

#include <map>
#include <optional>

namespace accel::cc {

/// The position of a step.
using StepId = u32;

/// Gives equal steps one position, and evaluates those that read no input.
class Steps {
public:
    StepId constant(Interval value);
    StepId number(std::int64_t value) { return constant({value, value}); }
    StepId anything(unsigned bits) { return constant(intervals::whole(bits)); }
    StepId argument(u64 offset, unsigned bits);
    /// As a number of 64 bits.
    StepId quantity(Quantity quantity);
    StepId make(Operation operation, unsigned bits, std::initializer_list<StepId> operands,
                std::int64_t detail = 0);

    StepId where(StepId a, Relation relation, StepId b, unsigned bits = 64) {
        return make(Operation::where, bits, {a, b}, static_cast<int>(relation));
    }
    StepId compare(StepId a, Relation relation, StepId b, unsigned bits = 64) {
        return make(Operation::compare, bits, {a, b}, static_cast<int>(relation));
    }
    StepId join(StepId a, StepId b) { return make(Operation::join, 64, {a, b}); }
    StepId is_within(StepId a, StepId b) { return make(Operation::is_within, 64, {a, b}); }
    StepId choose(StepId when, StepId a, StepId b) {
        return make(Operation::choose, 64, {when, a, b});
    }
    /// Empty unless `when` may be true.
    StepId given(StepId when, StepId a) { return choose(when, a, constant({})); }

    /// `otherwise` is that of Requirement.
    void require(StepId holds, const std::string& otherwise);
    /// It has only the steps that the requirements need.
    [[nodiscard]] Condition condition() const;

    /// The value in an imagined launch where each argument, and the number of threads along each
    /// axis, is `size`. That tells what is worth requiring.
    Interval in_trial(StepId step, u32 size, u32 block_size = 8);

private:
    [[nodiscard]] std::optional<Interval> known(StepId step) const;
    [[nodiscard]] std::optional<StepId> same_as_operand(const Step& step) const;
    StepId add(const Step& step);

    std::vector<Step> steps_;
    std::map<Step, StepId> positions_;
    std::map<StepId, std::string> requirements_;
    std::map<std::pair<u32, u32>, std::vector<Interval>> trials_;
};

} // namespace accel::cc
