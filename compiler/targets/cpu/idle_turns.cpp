// In `if (t < step)` or `if (t == 0)`, most of a block's threads have nothing to do. Their loop can
// end at the first of them.
#include "targets/cpu/cpu.hpp"
#include "variants/loop_analyses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace accel::cc {
namespace {

/// Whether a turn that goes straight from the header to the latch changes nothing that outlives it.
bool can_idle(const llvm::Loop& loop) {
    llvm::BasicBlock* const header = loop.getHeader();
    llvm::BasicBlock* const latch = loop.getLoopLatch();
    const auto is_passed_on = [&](llvm::Instruction& value) {
        auto* const join = dyn_cast<llvm::PHINode>(&value);
        auto* const earlier = join != nullptr && join->getParent() == latch
                                  ? dyn_cast<llvm::PHINode>(join->getIncomingValueForBlock(header))
                                  : nullptr;
        return earlier != nullptr && earlier->getParent() == header &&
               earlier->getIncomingValueForBlock(latch) == join;
    };
    const auto is_idle = [&](llvm::Instruction& instruction) {
        const bool stays_inside = llvm::all_of(instruction.users(), [&](llvm::User* user) {
            return loop.contains(cast<llvm::Instruction>(user));
        });
        return !instruction.mayHaveSideEffects() && (stays_inside || is_passed_on(instruction));
    };
    return llvm::all_of(*header, is_idle) && llvm::all_of(*latch, is_idle);
}

/// Whether the value goes up by one in each turn, and is never negative or about to be.
bool counts_turns(llvm::Value& value, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    const auto* steps = value.getType()->isIntegerTy()
                            ? dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&value))
                            : nullptr;
    return steps != nullptr && steps->getLoop() == &loop &&
           steps->getStepRecurrence(evolution)->isOne() &&
           evolution.getUnsignedRangeMax(steps).ult(
               llvm::APInt::getSignedMaxValue(value.getType()->getIntegerBitWidth()));
}

bool end_at_idle_turn(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    llvm::BasicBlock* const latch = loop.getLoopLatch();
    auto* const guard = dyn_cast<llvm::BranchInst>(loop.getHeader()->getTerminator());
    auto* const again =
        latch != nullptr ? dyn_cast<llvm::BranchInst>(latch->getTerminator()) : nullptr;
    if (guard == nullptr || again == nullptr || guard == again || !guard->isConditional() ||
        !loop.isLoopExiting(latch) || !llvm::is_contained(llvm::successors(guard), latch) ||
        !can_idle(loop)) {
        return false;
    }
    auto* const test = dyn_cast<llvm::ICmpInst>(guard->getCondition());
    if (test == nullptr) {
        return false;
    }
    auto works =
        guard->getSuccessor(0) != latch ? test->getPredicate() : test->getInversePredicate();
    llvm::Value* counter = test->getOperand(0);
    llvm::Value* bound = test->getOperand(1);
    if (loop.isLoopInvariant(counter)) {
        std::swap(counter, bound);
        works = llvm::CmpInst::getSwappedPredicate(works);
    }
    works = works == llvm::CmpInst::ICMP_EQ ? llvm::CmpInst::ICMP_ULE : works;
    if ((!llvm::ICmpInst::isLT(works) && !llvm::ICmpInst::isLE(works)) ||
        !loop.isLoopInvariant(bound) || !counts_turns(*counter, loop, evolution)) {
        return false;
    }
    if (again->getSuccessor(0) != loop.getHeader()) {
        again->swapSuccessors();
        again->setCondition(llvm::IRBuilder<>(again).CreateNot(again->getCondition()));
    }
    llvm::IRBuilder<> builder(again);
    llvm::Value* const next =
        builder.CreateAdd(counter, llvm::ConstantInt::get(counter->getType(), 1), "", true, true);
    again->setCondition(
        builder.CreateAnd(again->getCondition(), builder.CreateICmp(works, next, bound)));
    evolution.forgetLoop(&loop);
    return true;
}

} // namespace

bool drop_idle_turns(llvm::Function& function) {
    LoopAnalyses analyses(function);
    bool has_changed = false;
    for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
        has_changed |= end_at_idle_turn(*loop, analyses.evolution);
    }
    return has_changed;
}

} // namespace accel::cc
