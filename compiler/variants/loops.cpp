// Taking checks out of inner loops.
#include "variants/accesses.hpp"
#include "variants/draft.hpp"
#include "variants/loop_analyses.hpp"
#include "variants/polynomials.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace accel::cc {
namespace {

/// In a longer loop the checks cost too little to be worth a copy.
constexpr std::size_t max_versioned_instructions = 400;
/// With fewer turns and smaller steps than this, an index cannot wrap between its first and its
/// last.
constexpr u64 max_hoisted_turns = u64{1} << 31;
/// A deferred failure is reported only after the loop, so that must not take long.
constexpr u64 max_deferred_turns = u64{1} << 20;

/// A check of `first + step * turn`.
struct LinearCheck {
    Check check;
    const llvm::SCEV* first;
    const llvm::SCEV* step;
};

class LoopVersioner {
public:
    LoopVersioner(Draft& draft, LoopAnalyses& analyses, llvm::Loop& loop)
        : draft_(draft), analyses_(analyses), evolution_(analyses.evolution), loop_(loop),
          body_(instructions_in(loop)), turns_(evolution_.getSymbolicMaxBackedgeTakenCount(&loop)),
#if LLVM_VERSION_MAJOR >= 22
          expander_(evolution_, "")
#else
          expander_(evolution_, analyses.function.getDataLayout(), "")
#endif
    {
    }

    void run() {
        if (!loop_.isLoopSimplifyForm() || body_.size() > max_versioned_instructions ||
            std::ranges::any_of(body_, is_collective) || isa<llvm::SCEVCouldNotCompute>(turns_) ||
            turns_->getType()->getIntegerBitWidth() > 64 || !can_expand(turns_)) {
            return;
        }
        sort_checks();
        if (!can_defer()) {
            others_.clear();
        }
        if (!linear_.empty() || !others_.empty()) {
            make_copy(test_before());
        }
    }

private:
    [[nodiscard]] bool can_expand(const llvm::SCEV* value) const {
        return expander_.isSafeToExpandAt(value, loop_.getLoopPreheader()->getTerminator());
    }

    void sort_checks() {
        for (llvm::Instruction* instruction : body_) {
            const auto check = Check::of(instruction);
            if (!check || draft_.settled.contains(check->call)) {
                continue;
            }
            const llvm::SCEV* first = evolution_.getSCEV(check->index());
            const llvm::SCEV* step = evolution_.getZero(first->getType());
            if (const auto* line = dyn_cast<llvm::SCEVAddRecExpr>(first);
                line != nullptr && line->getLoop() == &loop_ && line->isAffine()) {
                step = line->getStepRecurrence(evolution_);
                first = line->getStart();
            }
            if (has_fixed_size(*check) && evolution_.isLoopInvariant(first, &loop_) &&
                can_expand(first) && can_expand(step)) {
                linear_.push_back({*check, first, step});
            } else {
                others_.push_back(*check);
            }
        }
    }

    [[nodiscard]] bool has_fixed_size(const Check& check) const {
        return check.count() == nullptr && loop_.isLoopInvariant(check.size());
    }

    /// Whether the value changes from turn to turn only through the results of checks.
    [[nodiscard]] bool is_checked(llvm::Value* value) const {
        if (loop_.isLoopInvariant(value) || Check::of(value)) {
            return true;
        }
        return (isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator>(value) ||
                BoundedBase::of(value)) &&
               std::ranges::all_of(cast<llvm::User>(value)->operand_values(),
                                   [&](llvm::Value* operand) { return is_checked(operand); });
    }

    /// Whether the load is in bounds for any results of the checks.
    [[nodiscard]] bool stays_in_bounds(llvm::LoadInst& load, Polynomials& polynomials) const {
        const Access access = accesses_of(load)[0];
        const Polynomial offset = polynomials.offset_of(access.address());
        bool is_fixed = true;
        for (const Term& term : offset.terms) {
            if (term.varying != nullptr && !loop_.isLoopInvariant(term.varying)) {
                is_fixed = false;
                // As in `(&x[i])[1]`, it reads beside the element that was checked.
                if (term.factors.empty() && (offset.constant >= term.coefficient ||
                                             access.bytes > term.coefficient - offset.constant)) {
                    return false;
                }
            }
        }
        return is_checked(load.getPointerOperand()) &&
               (!is_fixed || analyses_.tree.dominates(load.getParent(), loop_.getLoopLatch()));
    }

    /// After a bad index the copy runs on with wrong data. That must do no harm and leave no trace.
    [[nodiscard]] bool can_defer() const {
        Polynomials polynomials(analyses_.function);
        const auto is_harmless = [&](llvm::Instruction* instruction) {
            if (const auto check = Check::of(instruction)) {
                return has_fixed_size(*check) || draft_.settled.contains(check->call);
            }
            if (auto* load = dyn_cast<llvm::LoadInst>(instruction)) {
                return load->isSimple() && stays_in_bounds(*load, polynomials);
            }
            return isa<llvm::PHINode, llvm::BranchInst>(instruction) ||
                   llvm::isSafeToSpeculativelyExecute(instruction);
        };
        return loop_.getExitingBlock() != nullptr && loop_.getExitBlock() != nullptr &&
               std::ranges::all_of(body_, is_harmless);
    }

    /// Whether the copy may run.
    llvm::Value* test_before() {
        llvm::Instruction* const end = loop_.getLoopPreheader()->getTerminator();
        llvm::IRBuilder<> builder(end);
        const auto value_of = [&](const llvm::SCEV* value) {
            return builder.CreateFreeze(expander_.expandCodeFor(value, value->getType(), end));
        };
        llvm::Value* const turns = builder.CreateZExt(value_of(turns_), builder.getInt64Ty());
        std::vector<llvm::Value*> tests{builder.CreateICmpULT(
            turns, builder.getInt64(others_.empty() ? max_hoisted_turns : max_deferred_turns))};
        for (const auto& [check, first, step] : linear_) {
            llvm::Value* const start = value_of(first);
            llvm::Value* const stride = value_of(step);
            llvm::Value* const last = builder.CreateAdd(start, builder.CreateMul(stride, turns));
            llvm::Value* const short_stride = builder.CreateSExt(
                builder.CreateTrunc(stride, builder.getInt32Ty()), builder.getInt64Ty());
            tests.push_back(builder.CreateICmpEQ(stride, short_stride));
            tests.push_back(builder.CreateIsNotNeg(check.size()));
            tests.push_back(builder.CreateICmpULT(start, check.size()));
            tests.push_back(builder.CreateICmpULT(last, check.size()));
        }
        for (const Check& check : others_) {
            tests.push_back(builder.CreateIsNotNull(check.size()));
        }
        return builder.CreateAnd(tests);
    }

    void make_copy(llvm::Value* may_run) {
        llvm::BasicBlock* const before = loop_.getLoopPreheader();
        llvm::BasicBlock* const checked =
            before->splitBasicBlock(before->getTerminator(), "checked");
        llvm::ValueToValueMapTy copies;
        llvm::SmallVector<llvm::BasicBlock*> blocks{checked};
        llvm::append_range(blocks, loop_.blocks());
        for (llvm::BasicBlock*& block : blocks) {
            llvm::BasicBlock* const copy = llvm::CloneBasicBlock(block, copies, "", draft_.entry);
            copies[std::exchange(block, copy)] = copy;
        }
        llvm::remapInstructionsInBlocks(blocks, copies);
        const auto copy_of = [&](llvm::Value* value) -> llvm::Value* {
            return copies.count(value) != 0 ? &*copies[value] : value;
        };
        llvm::SmallVector<llvm::Loop::Edge> exits;
        loop_.getExitEdges(exits);
        for (const auto& [from, to] : exits) {
            for (llvm::PHINode& phi : to->phis()) {
                phi.addIncoming(copy_of(phi.getIncomingValueForBlock(from)),
                                cast<llvm::BasicBlock>(copies[from]));
            }
        }
        llvm::IRBuilder<> builder(before->getTerminator());
        builder.CreateCondBr(may_run, blocks[0], checked, likely());
        before->getTerminator()->eraseFromParent();

        const auto copied = [&](const Check& check) {
            return cast<llvm::CallInst>(copies[check.call]);
        };
        for (llvm::Instruction* instruction : body_) {
            if (const auto check = Check::of(instruction);
                check && draft_.settled.contains(check->call)) {
                draft_.settled[copied(*check)] = Fate::removed;
            } else if (check) {
                check->call->setMetadata(fallback_mark,
                                         llvm::MDNode::get(builder.getContext(), {}));
            }
        }
        for (const LinearCheck& each : linear_) {
            draft_.settled[copied(each.check)] = Fate::hoisted;
        }
        if (!others_.empty()) {
            std::vector<Check> deferred;
            for (const Check& check : others_) {
                deferred.push_back({copied(check)});
                draft_.settled[deferred.back().call] = Fate::deferred;
            }
            defer(deferred, *blocks[0], *cast<llvm::BasicBlock>(copies[exits[0].first]), *checked);
            // Wrong data may overflow where the right data does not.
            llvm::SmallVector<llvm::Value*> results;
            for (const Check& check : deferred) {
                results.push_back(check.call);
            }
            for (llvm::Value* value : dependents_of(results)) {
                if (auto& instruction = *cast<llvm::Instruction>(value);
                    llvm::is_contained(blocks, instruction.getParent())) {
                    instruction.dropPoisonGeneratingAnnotations();
                }
            }
        }
        loop_.setLoopAlreadyUnrolled();
    }

    /// Clamps each index, and goes on to the checked loop if any was too large.
    void defer(const std::vector<Check>& checks, llvm::BasicBlock& entrance,
               llvm::BasicBlock& exiting, llvm::BasicBlock& checked) {
        llvm::BasicBlock* const exit = loop_.getExitBlock();
        auto* const test = llvm::BasicBlock::Create(exit->getContext(), "test", draft_.entry, exit);
        exiting.getTerminator()->replaceSuccessorWith(exit, test);
        exit->replacePhiUsesWith(&exiting, test);
        llvm::IRBuilder<> start(&draft_.entry->front().front());
        llvm::IRBuilder<> before(entrance.getTerminator());
        llvm::IRBuilder<> after(test);
        std::vector<llvm::Value*> tests;
        for (const Check& check : checks) {
            llvm::IRBuilder<> inside(check.call);
            llvm::Value* index = check.index();
            llvm::Value* last = before.CreateSub(check.size(), before.getInt64(1));
            // An index that is valid but over 2^31 then only costs the checked loop.
            if (auto* extension = dyn_cast<llvm::CastInst>(index);
                isa<llvm::ZExtInst, llvm::SExtInst>(index) &&
                extension->getSrcTy()->getIntegerBitWidth() <= 32) {
                index = inside.CreateIntCast(extension->getOperand(0), inside.getInt32Ty(),
                                             isa<llvm::SExtInst>(index));
                last = before.CreateTrunc(before.CreateBinaryIntrinsic(llvm::Intrinsic::umin, last,
                                                                       before.getInt64(INT32_MAX)),
                                          inside.getInt32Ty());
            }
            llvm::Type* const type = index->getType();
            llvm::Value* const worst = start.CreateAlloca(type);
            before.CreateStore(llvm::ConstantInt::get(type, 0), worst);
            inside.CreateStore(inside.CreateBinaryIntrinsic(llvm::Intrinsic::umax,
                                                            inside.CreateLoad(type, worst), index),
                               worst);
            check.call->setArgOperand(0, inside.CreateZExt(inside.CreateBinaryIntrinsic(
                                                               llvm::Intrinsic::umin, index, last),
                                                           inside.getInt64Ty()));
            tests.push_back(after.CreateICmpULE(after.CreateLoad(type, worst), last));
        }
        after.CreateCondBr(after.CreateAnd(tests), exit, &checked, likely());
    }

    [[nodiscard]] llvm::MDNode* likely() const {
        return llvm::MDBuilder(draft_.entry->getContext()).createLikelyBranchWeights();
    }

    Draft& draft_;
    LoopAnalyses& analyses_;
    llvm::ScalarEvolution& evolution_;
    llvm::Loop& loop_;
    std::vector<llvm::Instruction*> body_;
    /// The most turns after the first.
    const llvm::SCEV* turns_;
    llvm::SCEVExpander expander_;
    std::vector<LinearCheck> linear_;
    std::vector<Check> others_;
};

} // namespace

void version_loops(Draft& draft) {
    std::vector<llvm::BasicBlock*> headers;
    for (const LoopAnalyses analyses(*draft.entry);
         const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
        const bool has_check = std::ranges::any_of(instructions_in(*loop), [&](auto* instruction) {
            const auto check = Check::of(instruction);
            return check && !draft.settled.contains(check->call);
        });
        if (loop->isInnermost() && has_check) {
            headers.push_back(loop->getHeader());
        }
    }
    for (llvm::BasicBlock* header : headers) {
        LoopAnalyses analyses(*draft.entry);
        llvm::Loop& loop = *analyses.loops.getLoopFor(header);
        llvm::formLCSSA(loop, analyses.tree, &analyses.loops, nullptr);
        LoopVersioner(draft, analyses, loop).run();
    }
}

} // namespace accel::cc
