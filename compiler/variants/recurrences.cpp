// The part of Ranges that bounds the variables of loops. It guesses an interval, and the condition
// then shows by induction that the variable stays in it. So a bad guess can only lose a proof.
#include "variants/ranges.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace accel::cc {
namespace {

/// Each variable that depends on another doubles the work.
constexpr unsigned max_suppositions = 3;

bool shrinks(llvm::Value* next, llvm::Value* step) {
    if (const auto* amount = llvm::dyn_cast_or_null<llvm::ConstantInt>(step)) {
        return amount->isNegative();
    }
    using llvm::Instruction;
    const auto* instruction = dyn_cast<Instruction>(next);
    return instruction != nullptr &&
           llvm::is_contained({Instruction::Sub, Instruction::LShr, Instruction::AShr,
                               Instruction::SDiv, Instruction::UDiv},
                              instruction->getOpcode());
}

} // namespace

std::optional<Ranges::Recurrence> Ranges::recurrence_of(llvm::Value* value) {
    auto* const phi = dyn_cast<llvm::PHINode>(value);
    if (phi == nullptr || phi->getNumIncomingValues() != 2) {
        return {};
    }
    const auto returns = [&](unsigned at) {
        return tree_.dominates(phi->getParent(), phi->getIncomingBlock(at));
    };
    if (returns(0) == returns(1)) {
        return {};
    }
    const unsigned back = returns(0) ? 0 : 1;
    Recurrence found{phi,
                     phi->getIncomingBlock(1 - back),
                     phi->getIncomingBlock(back),
                     phi->getIncomingValue(1 - back),
                     phi->getIncomingValue(back),
                     nullptr};
    namespace match = llvm::PatternMatch;
    llvm::Value* step = nullptr;
    if (match::match(found.next, match::m_c_Add(match::m_Specific(phi), match::m_Value(step))) &&
        tree_.dominates(step, found.entrance->getTerminator())) {
        found.step = step;
    }
    return found;
}

/// What the variable is after a turn that it began within `range`, if there is another turn.
StepId Ranges::next_if(const Recurrence& recurrence, StepId range) {
    const llvm::SaveAndRestore deeper(suppositions_, suppositions_ + 1);
    const std::size_t certain = known_.size();
    known_[{recurrence.variable, nullptr}] = range;
    const StepId next =
        of(recurrence.next, facts_on_edge(recurrence.latch, recurrence.variable->getParent()));
    while (known_.size() > certain) {
        known_.pop_back();
    }
    return next;
}

/// `loose` is what the loop's test leaves of any next value. A test for equality leaves nearly all.
StepId Ranges::guess(const Recurrence& recurrence, StepId start, StepId loose) {
    const bool goes_down = shrinks(recurrence.next, recurrence.step);
    const Facts before = facts_in_.lookup(recurrence.variable->getParent());
    for (Facts fact = facts_on_edge(recurrence.latch, recurrence.variable->getParent());
         fact != before && fact != nullptr; fact = fact->earlier) {
        const llvm::ICmpInst& test = *fact->comparison;
        for (const unsigned at : {0U, 1U}) {
            const bool is_of_next = test.getOperand(at) == recurrence.next;
            if (test.isEquality() && (is_of_next || test.getOperand(at) == recurrence.variable) &&
                sources_.is_launch_wide(test.getOperand(1 - at))) {
                const int short_by = !is_of_next ? 0 : goes_down ? -1 : 1;
                loose = steps_.make(
                    Operation::subtract, recurrence.next->getType()->getIntegerBitWidth(),
                    {of(test.getOperand(1 - at), nullptr), steps_.number(short_by)});
            }
        }
    }
    return steps_.join(start, goes_down ? steps_.make(Operation::from_to, 64, {loose, start})
                                        : steps_.make(Operation::from_to, 64, {start, loose}));
}

/// For a variable that the loop does not test: its start, and a step for each turn that the tested
/// one allows.
std::optional<StepId> Ranges::by_turns(const Recurrence& recurrence, StepId start) {
    llvm::BasicBlock* const header = recurrence.variable->getParent();
    const Facts last = facts_on_edge(recurrence.latch, header);
    if (recurrence.step == nullptr || last == nullptr) {
        return {};
    }
    const auto is_tested = [&](const Recurrence& each) {
        const auto sides = last->comparison->operand_values();
        return llvm::is_contained(sides, each.variable) || llvm::is_contained(sides, each.next);
    };
    for (llvm::PHINode& phi : header->phis()) {
        const auto counter = recurrence_of(&phi);
        const auto* step =
            counter ? llvm::dyn_cast_or_null<llvm::ConstantInt>(counter->step) : nullptr;
        if (step == nullptr || is_tested(recurrence) || !is_tested(*counter) ||
            step->getBitWidth() > 64 || !step->getValue().isStrictlyPositive()) {
            continue;
        }
        const unsigned bits = recurrence.variable->getType()->getIntegerBitWidth();
        const StepId counted = of(&phi, nullptr);
        const Interval unwrapped{0,
                                 intervals::whole(step->getBitWidth()).hi - step->getSExtValue()};
        const StepId distance = steps_.make(Operation::subtract, 64, {counted, counted});
        const StepId turns =
            steps_.make(Operation::divide, 64,
                        {steps_.where(distance, Relation::at_least, steps_.number(0)),
                         steps_.number(step->getSExtValue())});
        const StepId grown = steps_.make(Operation::multiply, bits,
                                         {steps_.make(Operation::truncate, bits, {turns}),
                                          of(recurrence.step, facts_in_.lookup(header))});
        return steps_.make(Operation::choose, 64,
                           {steps_.is_within(counted, steps_.constant(unwrapped)),
                            steps_.make(Operation::add, bits, {start, grown}),
                            steps_.anything(bits)});
    }
    return {};
}

/// The members of `part` that the variable can reach, if it never leaves `whole`.
StepId Ranges::in_steps(const Recurrence& recurrence, StepId part, StepId whole) {
    if (recurrence.step == nullptr || !sources_.is_launch_wide(recurrence.start) ||
        !sources_.is_launch_wide(recurrence.step)) {
        return part;
    }
    const unsigned bits = recurrence.variable->getType()->getIntegerBitWidth();
    const StepId start = of(recurrence.start, nullptr);
    const StepId step = of(recurrence.step, nullptr);
    if (step == steps_.number(1)) {
        return part;
    }
    // Only `whole` can show that no step wraps.
    const StepId room =
        steps_.make(Operation::subtract, bits, {steps_.number(intervals::whole(bits).hi), step});
    const StepId rounded = steps_.make(Operation::in_steps, bits, {part, start, step});
    return steps_.choose(steps_.compare(whole, Relation::at_most, room, bits), rounded, part);
}

StepId Ranges::of_recurrence(const Recurrence& recurrence) {
    const StepId anything = steps_.anything(recurrence.variable->getType()->getIntegerBitWidth());
    if (suppositions_ == max_suppositions) {
        return anything;
    }
    const StepId start =
        of(recurrence.start, facts_on_edge(recurrence.entrance, recurrence.variable->getParent()));
    if (const auto range = by_turns(recurrence, start)) {
        return *range;
    }
    const StepId loose = next_if(recurrence, anything);
    const StepId guessed = guess(recurrence, start, loose);
    const StepId stays = steps_.is_within(next_if(recurrence, guessed), guessed);
    const StepId range = steps_.choose(stays, guessed, steps_.join(start, loose));
    return in_steps(recurrence, range, range);
}

} // namespace accel::cc
