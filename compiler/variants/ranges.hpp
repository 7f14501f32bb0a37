// The interval of each integer in an entry, as a step of a condition.
#pragma once

#include "variants/sources.hpp"
#include "variants/steps.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>

#include <set>

namespace accel::cc {

Relation relation_of(llvm::CmpInst::Predicate predicate);

/// The function must not change while this lives. No answer relies on a flag such as `nsw`, so a
/// sum that overflows before a check is still seen.
class Ranges {
public:
    Ranges(llvm::Function& function, Steps& steps);

    /// The values that an integer of up to 64 bits can have where `user` runs.
    StepId at(llvm::Value* value, llvm::Instruction& user);
    /// False if the launch's arguments keep every thread from the instruction.
    StepId is_reached(llvm::Instruction& instruction);
    /// Whether a branch before the instruction tests what intervals cannot follow, such as data or
    /// a remainder. That test may be just what keeps an index in range.
    [[nodiscard]] bool has_unclear_guard(const llvm::Instruction& instruction) const {
        return unclear_.contains(instruction.getParent());
    }
    /// The condition requires that this check holds, so its result is its index.
    void assume_proved(llvm::CallInst* check) { proved_.insert(check); }

private:
    /// A comparison whose outcome is known, and the facts that were known before it.
    struct Fact {
        const Fact* earlier;
        llvm::ICmpInst* comparison;
        bool holds;

        /// What holds of the operand at that position, compared with the other.
        [[nodiscard]] llvm::CmpInst::Predicate predicate_of(unsigned side) const {
            const auto known =
                holds ? comparison->getPredicate() : comparison->getInversePredicate();
            return side == 0 ? known : llvm::CmpInst::getSwappedPredicate(known);
        }
        auto operator<=>(const Fact&) const = default;
    };
    using Facts = const Fact*;
    using Restriction = llvm::function_ref<StepId(StepId)>;

    /// A variable of a loop, with what it is before the loop and after a turn.
    struct Recurrence {
        llvm::PHINode* variable;
        llvm::BasicBlock* entrance;
        llvm::BasicBlock* latch;
        llvm::Value* start;
        llvm::Value* next;
        /// What each turn adds, or null.
        llvm::Value* step;
    };

    // In facts.cpp: what the branches say.
    Facts with(Facts earlier, llvm::Value* condition, bool holds);
    Facts facts_on_edge(llvm::BasicBlock* from, llvm::BasicBlock* to);
    StepId may_be(llvm::Value* condition, bool holds);
    StepId may_take(llvm::BasicBlock* from, llvm::BasicBlock* to);
    void visit_blocks(llvm::Function& function);
    StepId refine(llvm::Value* value, StepId range, Facts facts);
    StepId restrict_through(llvm::Value* side, llvm::Value* value, StepId range, Facts facts,
                            Restriction restrict);
    bool is_unclear(llvm::Value* condition);

    // In relations.cpp: values that depend on each other, which intervals alone do not show.
    StepId relate(llvm::BinaryOperator& instruction, StepId range, Facts facts);
    StepId by_block_and_thread(u32 axis, Facts facts);
    StepId by_order(llvm::Value* a, llvm::Value* b, StepId range, Facts facts);
    StepId by_tested_parts(llvm::Value* sum, StepId range, Facts facts);

    // In ranges.cpp: each kind of instruction.
    StepId of(llvm::Value* value, Facts facts);
    StepId derive(llvm::Value* value, Facts facts);
    StepId of_quantity(Quantity quantity);
    StepId of_call(llvm::CallInst& call, Facts facts);
    StepId of_overflow(llvm::ExtractValueInst& part, Facts facts);
    StepId of_join(llvm::PHINode& phi);

    // In recurrences.cpp: the variables of loops.
    std::optional<Recurrence> recurrence_of(llvm::Value* value);
    StepId of_recurrence(const Recurrence& recurrence);
    StepId next_if(const Recurrence& recurrence, StepId range);
    StepId guess(const Recurrence& recurrence, StepId start, StepId loose);
    std::optional<StepId> by_turns(const Recurrence& recurrence, StepId start);
    StepId in_steps(const Recurrence& recurrence, StepId part, StepId whole);

    Steps& steps_;
    llvm::DominatorTree tree_;
    Sources sources_;
    llvm::DenseSet<llvm::CallInst*> proved_;
    std::map<Quantity, llvm::CallInst*> quantities_;
    std::set<Fact> facts_;
    llvm::DenseMap<llvm::BasicBlock*, Facts> facts_in_;
    llvm::DenseMap<llvm::BasicBlock*, StepId> is_reached_;
    llvm::DenseSet<const llvm::BasicBlock*> unclear_;
    /// In the order of their finding, so that those which rest on a supposition can be dropped.
    llvm::MapVector<std::pair<llvm::Value*, Facts>, StepId> known_;
    unsigned depth_ = 0;
    unsigned suppositions_ = 0;
    /// Past this much work every answer is "anything", which bounds the time of a build.
    unsigned work_left_ = 100'000;
};

} // namespace accel::cc
