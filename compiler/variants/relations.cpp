// The part of Ranges that follows values that depend on each other.
#include "variants/ranges.hpp"

#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

using Addends = llvm::SmallVector<llvm::Value*>;

void collect_addends(llvm::Value* value, Addends& addends, unsigned depth = 4) {
    namespace match = llvm::PatternMatch;
    llvm::Value* a = nullptr;
    llvm::Value* b = nullptr;
    if (depth != 0 && match::match(value, match::m_AddLike(match::m_Value(a), match::m_Value(b)))) {
        collect_addends(a, addends, depth - 1);
        collect_addends(b, addends, depth - 1);
    } else {
        addends.push_back(value);
    }
}

} // namespace

StepId Ranges::relate(llvm::BinaryOperator& instruction, StepId range, Facts facts) {
    if (instruction.getOpcode() != llvm::Instruction::Sub) {
        return by_tested_parts(&instruction, range, facts);
    }
    namespace match = llvm::PatternMatch;
    llvm::Value* const a = instruction.getOperand(0);
    llvm::Value* const b = instruction.getOperand(1);
    llvm::Value* divisor = nullptr;
    llvm::BinaryOperator* quotient = nullptr;
    const auto division = match::m_IDiv(match::m_Specific(a), match::m_Value(divisor));
    if (match::match(b, match::m_c_Mul(match::m_CombineAnd(match::m_BinOp(quotient), division),
                                       match::m_Deferred(divisor)))) {
        const bool is_signed = quotient->getOpcode() == llvm::Instruction::SDiv;
        return steps_.make(is_signed ? Operation::remainder : Operation::remainder_unsigned,
                           a->getType()->getIntegerBitWidth(), {of(a, facts), of(divisor, facts)});
    }
    return by_order(a, b, range, facts);
}

/// A test of the block's or the thread's index bounds the global one.
StepId Ranges::by_block_and_thread(u32 axis, Facts facts) {
    const auto range_of = [&](Quantity x) {
        const auto call = quantities_.find(along(x, axis));
        if (call == quantities_.end()) {
            return of_quantity(along(x, axis));
        }
        const StepId range = of(call->second, facts);
        return call->second->getType()->isIntegerTy(64)
                   ? range
                   : steps_.make(Operation::zero_extend, 32, {range});
    };
    const StepId block = range_of(Quantity::block_index);
    const StepId first =
        steps_.make(Operation::multiply, 64, {block, range_of(Quantity::block_size)});
    return steps_.make(Operation::add, 64, {first, range_of(Quantity::thread_index)});
}

/// `a - b` is not negative after `if (a >= b)`.
StepId Ranges::by_order(llvm::Value* a, llvm::Value* b, StepId range, Facts facts) {
    const unsigned bits = a->getType()->getIntegerBitWidth();
    for (Facts fact = facts; fact != nullptr; fact = fact->earlier) {
        const unsigned side = fact->comparison->getOperand(0) == a ? 0 : 1;
        const auto predicate = fact->predicate_of(side);
        if (fact->comparison->getOperand(side) == a &&
            fact->comparison->getOperand(1 - side) == b &&
            (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate))) {
            const StepId natural = steps_.constant({0, intervals::whole(bits).hi});
            const StepId first = of(a, facts);
            const StepId least = steps_.number(llvm::ICmpInst::isGT(predicate) ? 1 : 0);
            const StepId are_natural = steps_.is_within(steps_.join(first, of(b, facts)), natural);
            return steps_.choose(are_natural, steps_.where(range, Relation::at_least, least, bits),
                                 range);
        }
    }
    return range;
}

/// `if (k + x < n)` bounds `row + x + k`, in whatever order that is added up.
StepId Ranges::by_tested_parts(llvm::Value* sum, StepId range, Facts facts) {
    const unsigned bits = sum->getType()->getIntegerBitWidth();
    Addends all;
    collect_addends(sum, all);
    for (Facts fact = facts; fact != nullptr && all.size() > 1; fact = fact->earlier) {
        for (const unsigned side : {0U, 1U}) {
            llvm::Value* const tested = fact->comparison->getOperand(side);
            Addends parts;
            collect_addends(tested, parts);
            Addends rest = all;
            Addends only_tested;
            for (llvm::Value* part : parts) {
                if (auto* const same = llvm::find(rest, part); same != rest.end()) {
                    rest.erase(same);
                } else {
                    only_tested.push_back(part);
                }
            }
            if (tested == sum || parts.size() - only_tested.size() < 2 ||
                !std::ranges::all_of(only_tested, llvm::IsaPred<llvm::ConstantInt>)) {
                continue;
            }
            const StepId untested = of(tested, fact->earlier);
            StepId total =
                steps_.where(untested, relation_of(fact->predicate_of(side)),
                             of(fact->comparison->getOperand(1 - side), fact->earlier), bits);
            for (llvm::Value* part : only_tested) {
                total = steps_.make(Operation::subtract, bits, {total, of(part, nullptr)});
            }
            for (llvm::Value* part : rest) {
                total = steps_.make(Operation::add, bits, {total, of(part, facts)});
            }
            range = steps_.where(range, Relation::equal, total, bits);
        }
    }
    return range;
}

} // namespace accel::cc
