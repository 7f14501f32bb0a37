#include "targets/cpu/whole_turns.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace accel::cc {
namespace {

/// The comparison that ends a loop, as it would come out in the coming turn.
class ExitTest {
public:
    ExitTest(const Plan& plan, const Cut& top)
        : plan_(plan), top_(top), test_(dyn_cast<llvm::ICmpInst>(top.exit->getCondition())) {}

    /// The position of the operand that counts the threads, if the other is the same in all.
    [[nodiscard]] std::optional<unsigned> counting_side() const {
        for (const unsigned side : {0U, 1U}) {
            if (test_ != nullptr && test_->isRelational() && counts(test_->getOperand(side)) &&
                is_known(test_->getOperand(1 - side))) {
                return side;
            }
        }
        return {};
    }

    /// Whether the counter does not wrap between the two threads, and both stay in the loop.
    llvm::Value* write(llvm::IRBuilder<>& builder, Frame& frame, unsigned side,
                       const std::array<ThreadPlace, 2>& ends) const {
        const auto value_for = [&](unsigned operand, const ThreadPlace& thread) {
            return builder.CreateFreeze(
                compute(builder, frame, test_->getOperand(operand), thread));
        };
        llvm::Value* const bound = value_for(1 - side, ends[0]);
        llvm::Value* const first = value_for(side, ends[0]);
        llvm::Value* const last = value_for(side, ends[1]);
        const auto stays = [&](llvm::Value* counter) {
            const auto holds =
                top_.leaves_if ? test_->getInversePredicate() : test_->getPredicate();
            return side == 0 ? builder.CreateICmp(holds, counter, bound)
                             : builder.CreateICmp(holds, bound, counter);
        };
        return builder.CreateAnd(
            {stays(first), stays(last),
             test_->isSigned() ? builder.CreateICmpSLE(first, last)
                               : builder.CreateICmpULE(first, last),
             builder.CreateICmpEQ(builder.CreateSub(last, first),
                                  builder.CreateZExt(ends[1].rank, first->getType()))});
    }

private:
    [[nodiscard]] bool is_kept(llvm::Instruction& value) const {
        return top_.needs.contains(&value) &&
               plan_.crossings.lookup(&value) != Crossing::computed_anew;
    }

    /// Whether the value is uniform, and can be computed before the turn.
    [[nodiscard]] bool is_known(llvm::Value* value, unsigned depth = 4) const {
        auto* const instruction = dyn_cast<llvm::Instruction>(value);
        if (instruction == nullptr) {
            return isa<llvm::ConstantInt>(value);
        }
        if (plan_.varying.contains(value) || depth == 0) {
            return false;
        }
        return is_kept(*instruction) || quantity_of(value) ||
               (isa<llvm::BinaryOperator, llvm::CastInst>(value) &&
                llvm::isSafeToSpeculativelyExecute(instruction) &&
                std::ranges::all_of(instruction->operand_values(),
                                    [&](llvm::Value* each) { return is_known(each, depth - 1); }));
    }

    /// Whether the value is a position in the row plus what is known. With only these two widths
    /// it can wrap once at most, which the distance from the first thread to the last then shows.
    [[nodiscard]] bool counts(llvm::Value* value) const {
        auto* const instruction = dyn_cast<llvm::Instruction>(value);
        if (instruction == nullptr || is_kept(*instruction) ||
            (!value->getType()->isIntegerTy(32) && !value->getType()->isIntegerTy(64))) {
            return false;
        }
        if (isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(value)) {
            return counts(instruction->getOperand(0));
        }
        if (instruction->getOpcode() == llvm::Instruction::Sub) {
            return counts(instruction->getOperand(0)) && is_known(instruction->getOperand(1));
        }
        if (is_sum(*instruction)) {
            const unsigned known = is_known(instruction->getOperand(0)) ? 0 : 1;
            return is_known(instruction->getOperand(known)) &&
                   counts(instruction->getOperand(1 - known));
        }
        return is_position_in_row(value);
    }

    static bool is_sum(const llvm::Instruction& instruction) {
        const auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
        return instruction.getOpcode() == llvm::Instruction::Add ||
               (either != nullptr && either->isDisjoint());
    }

    llvm::Value* compute(llvm::IRBuilder<>& builder, Frame& frame, llvm::Value* value,
                         const ThreadPlace& thread) const {
        auto* const instruction = dyn_cast<llvm::Instruction>(value);
        if (instruction == nullptr) {
            return value;
        }
        if (is_kept(*instruction)) {
            return frame.load(builder, *instruction, thread.rank);
        }
        if (const auto quantity = quantity_of(value)) {
            return builder.CreateZExtOrTrunc(frame.value_of(builder, *quantity, thread),
                                             value->getType());
        }
        llvm::Instruction* const copy = instruction->clone();
        for (llvm::Use& operand : copy->operands()) {
            operand = compute(builder, frame, operand, thread);
        }
        return builder.Insert(copy);
    }

    const Plan& plan_;
    const Cut& top_;
    llvm::ICmpInst* test_;
};

llvm::Value* write_all_are_at(llvm::IRBuilder<>& builder, Frame& frame, unsigned position,
                              llvm::Value* count) {
    llvm::BasicBlock* const before = builder.GetInsertBlock();
    llvm::BasicBlock* const scan = frame.add_block("scan");
    llvm::BasicBlock* const done = frame.add_block("scanned");
    llvm::Type* const byte = builder.getInt8Ty();
    builder.CreateBr(scan);
    builder.SetInsertPoint(scan);
    llvm::PHINode* const rank = builder.CreatePHI(count->getType(), 2);
    llvm::PHINode* const earlier = builder.CreatePHI(byte, 2);
    llvm::Value* const at =
        builder.CreateLoad(byte, frame.record(builder, offsetof(SplitThreads, call), byte, rank));
    llvm::Value* const differences = builder.CreateOr(earlier, builder.CreateXor(at, position));
    llvm::Value* const next = builder.CreateAdd(rank, builder.getInt32(1), "", true, true);
    builder.CreateCondBr(builder.CreateICmpULT(next, count), scan, done);
    rank->addIncoming(builder.getInt32(0), before);
    rank->addIncoming(next, scan);
    earlier->addIncoming(builder.getInt8(0), before);
    earlier->addIncoming(differences, scan);
    builder.SetInsertPoint(done);
    return builder.CreateIsNull(differences);
}

} // namespace

bool has_whole_turns(const Plan& plan, const Cut& top) {
    return top.exit != nullptr && ExitTest(plan, top).counting_side();
}

llvm::Value* write_whole_turn_test(llvm::IRBuilder<>& builder, Frame& frame, const Plan& plan,
                                   unsigned position) {
    llvm::Value* const zero = builder.getInt32(0);
    llvm::Value* const one = builder.getInt32(1);
    llvm::Value* const count = builder.CreateMul(frame.width, frame.rows);
    llvm::Value* const are_here = write_all_are_at(builder, frame, position, count);
    // No counter depends on y or z. One that counts x in a block of several rows ends too low.
    const ThreadPlace first{{zero, zero, zero}, zero};
    const ThreadPlace last{{builder.CreateSub(frame.width, one), zero, zero},
                           builder.CreateSub(count, one)};
    const ExitTest test(plan, plan.cuts[position]);
    return builder.CreateAnd(
        are_here, test.write(builder, frame, test.counting_side().value_or(0), {first, last}));
}

} // namespace accel::cc
