#include "variants/ranges.hpp"

#include "variants/calls.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace accel::cc {
namespace {

constexpr unsigned max_range_depth = 256;

bool has_interval(const llvm::Value* value) {
    return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

Operation operation_of(const llvm::BinaryOperator& instruction) {
    using llvm::Instruction;
    static const std::map<unsigned, Operation> operations{
        {Instruction::Add, Operation::add},
        {Instruction::Sub, Operation::subtract},
        {Instruction::Mul, Operation::multiply},
        {Instruction::SDiv, Operation::divide},
        {Instruction::UDiv, Operation::divide_unsigned},
        {Instruction::SRem, Operation::remainder},
        {Instruction::URem, Operation::remainder_unsigned},
        {Instruction::And, Operation::bit_and},
        {Instruction::Or, Operation::bit_or},
        {Instruction::Xor, Operation::bit_xor},
        {Instruction::Shl, Operation::shift_left},
        {Instruction::AShr, Operation::shift_right},
        {Instruction::LShr, Operation::shift_right_unsigned},
    };
    // LLVM writes a sum that way when it has shown that no bit carries.
    const auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
    return either != nullptr && either->isDisjoint() ? Operation::add
                                                     : operations.at(instruction.getOpcode());
}

} // namespace

Relation relation_of(llvm::CmpInst::Predicate predicate) {
    using llvm::CmpInst;
    static const std::map<CmpInst::Predicate, Relation> relations{
        {CmpInst::ICMP_EQ, Relation::equal},    {CmpInst::ICMP_NE, Relation::unequal},
        {CmpInst::ICMP_SLT, Relation::less},    {CmpInst::ICMP_SGE, Relation::at_least},
        {CmpInst::ICMP_SGT, Relation::greater}, {CmpInst::ICMP_SLE, Relation::at_most},
        {CmpInst::ICMP_ULT, Relation::below},   {CmpInst::ICMP_UGE, Relation::not_below},
        {CmpInst::ICMP_UGT, Relation::above},   {CmpInst::ICMP_ULE, Relation::not_above},
    };
    return relations.at(predicate);
}

Ranges::Ranges(llvm::Function& function, Steps& steps) : steps_(steps), tree_(function) {
    for (llvm::CallInst* call : quantities_in(function)) {
        quantities_[*quantity_of(call)] = call;
    }
    visit_blocks(function);
}

StepId Ranges::at(llvm::Value* value, llvm::Instruction& user) {
    return of(value, facts_in_.lookup(user.getParent()));
}

StepId Ranges::of(llvm::Value* value, Facts facts) {
    if (const auto* number = dyn_cast<llvm::ConstantInt>(value)) {
        return steps_.number(number->getSExtValue());
    }
    // A fact could only say that such a value is not computed, and is_reached says that too.
    if (sources_.is_launch_wide(value)) {
        facts = nullptr;
    }
    if (const auto* found = known_.find({value, facts}); found != known_.end()) {
        return found->second;
    }
    if (depth_ == max_range_depth || work_left_ == 0) {
        return steps_.anything(value->getType()->getIntegerBitWidth());
    }
    --work_left_;
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);

    // The facts of a use say nothing of a phi's operands, which may be those of an earlier turn.
    const bool is_refined_phi = isa<llvm::PHINode>(value) && facts != nullptr;
    const StepId plain = is_refined_phi ? of(value, nullptr) : derive(value, facts);
    StepId range = refine(value, plain, facts);
    if (const auto recurrence = recurrence_of(value); recurrence && range != plain) {
        range = in_steps(*recurrence, range, plain);
    }
    return known_[{value, facts}] = range;
}

StepId Ranges::derive(llvm::Value* value, Facts facts) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    if (const auto offset = argument_offset(value)) {
        return steps_.argument(*offset, bits);
    }
    if (auto* call = dyn_cast<llvm::CallInst>(value)) {
        return of_call(*call, facts);
    }
    if (auto* part = dyn_cast<llvm::ExtractValueInst>(value)) {
        return of_overflow(*part, facts);
    }
    if (auto* phi = dyn_cast<llvm::PHINode>(value)) {
        const auto recurrence = recurrence_of(phi);
        return recurrence ? of_recurrence(*recurrence) : of_join(*phi);
    }
    auto* const instruction = dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || instruction->getNumOperands() == 0 ||
        !has_interval(instruction->getOperand(0))) {
        return steps_.anything(bits);
    }
    const unsigned operand_bits = instruction->getOperand(0)->getType()->getIntegerBitWidth();
    const auto operand = [&](unsigned at) { return of(instruction->getOperand(at), facts); };
    if (auto* binary = dyn_cast<llvm::BinaryOperator>(value)) {
        return relate(*binary, steps_.make(operation_of(*binary), bits, {operand(0), operand(1)}),
                      facts);
    }
    switch (instruction->getOpcode()) {
    case llvm::Instruction::SExt:
    case llvm::Instruction::Freeze:
        return operand(0);
    case llvm::Instruction::ZExt:
        return steps_.make(Operation::zero_extend, operand_bits, {operand(0)});
    case llvm::Instruction::Trunc:
        return steps_.make(Operation::truncate, bits, {operand(0)});
    case llvm::Instruction::ICmp: {
        const StepId left = operand(0);
        return steps_.compare(left, relation_of(cast<llvm::ICmpInst>(value)->getPredicate()),
                              operand(1), operand_bits);
    }
    case llvm::Instruction::Select: {
        llvm::Value* const when = instruction->getOperand(0);
        return steps_.make(Operation::choose, 64,
                           {operand(0), of(instruction->getOperand(1), with(facts, when, true)),
                            of(instruction->getOperand(2), with(facts, when, false))});
    }
    default:
        return steps_.anything(bits);
    }
}

StepId Ranges::of_quantity(Quantity quantity) {
    if (static_cast<u32>(quantity) < launch_wide_quantities) {
        return steps_.quantity(quantity);
    }
    // Core keeps the product of all six sizes under 2^56.
    StepId count = steps_.number(1);
    for (u32 axis = 0; axis < 3; ++axis) {
        const auto is = [&](Quantity x) { return quantity == along(x, axis); };
        const bool spans_both = quantity == Quantity::index;
        for (const auto& [size, counts] :
             {std::pair(Quantity::block_size,
                        is(Quantity::thread_index) || quantity == Quantity::thread_rank),
              {Quantity::grid_size,
               is(Quantity::block_index) || quantity == Quantity::block_rank}}) {
            if (counts || spans_both) {
                count = steps_.make(Operation::multiply, 64,
                                    {count, steps_.quantity(along(size, axis))});
            }
        }
    }
    if (quantity == Quantity::is_launched) {
        return steps_.constant({0, 1});
    }
    return steps_.join(steps_.number(0),
                       steps_.make(Operation::subtract, 64, {count, steps_.number(1)}));
}

StepId Ranges::of_call(llvm::CallInst& call, Facts facts) {
    const unsigned bits = call.getType()->getIntegerBitWidth();
    const auto argument = [&](unsigned at) { return of(call.getArgOperand(at), facts); };
    if (const auto quantity = quantity_of(&call)) {
        const auto axis = axis_of(*quantity, Quantity::global_index);
        const StepId whole = axis ? by_block_and_thread(*axis, facts) : of_quantity(*quantity);
        return bits == 64 ? whole : steps_.make(Operation::truncate, bits, {whole});
    }
    if (const auto check = Check::of(&call)) {
        // Not narrowed by the index, because a deferred check gives another in its place.
        return proved_.contains(&call)
                   ? argument(0)
                   : steps_.where(steps_.anything(bits),
                                  check->count() != nullptr ? Relation::not_above : Relation::below,
                                  of(check->size(), facts));
    }
    const auto either = [&](Relation relation, StepId a, StepId b) {
        return steps_.join(steps_.where(a, relation, b, bits), steps_.where(b, relation, a, bits));
    };
    if (const auto* extreme = dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
        const StepId first = argument(0);
        return either(relation_of(llvm::CmpInst::getNonStrictPredicate(extreme->getPredicate())),
                      first, argument(1));
    }
    const StepId zero = steps_.number(0);
    switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::abs: {
        const StepId x = argument(0);
        const StepId negative = steps_.where(x, Relation::less, zero, bits);
        return steps_.join(steps_.where(x, Relation::at_least, zero, bits),
                           steps_.make(Operation::subtract, bits, {zero, negative}));
    }
    case llvm::Intrinsic::usub_sat:
    case llvm::Intrinsic::uadd_sat: {
        const bool adds = call.getIntrinsicID() == llvm::Intrinsic::uadd_sat;
        const StepId a = argument(0);
        const StepId b = argument(1);
        // The greatest `a` whose sum fits, or the least whose difference does.
        const StepId edge =
            adds ? steps_.make(Operation::bit_xor, bits, {b, steps_.number(-1)}) : b;
        const Relation fits = adds ? Relation::not_above : Relation::not_below;
        return steps_.make(Operation::choose, 64,
                           {steps_.compare(a, fits, edge, bits),
                            steps_.make(adds ? Operation::add : Operation::subtract, bits,
                                        {steps_.where(a, fits, edge, bits), b}),
                            adds ? steps_.number(-1) : zero});
    }
    case llvm::Intrinsic::ctpop:
        return steps_.constant(intervals::truncate({0, bits}, bits));
    case llvm::Intrinsic::nvvm_read_ptx_sreg_laneid:
        return steps_.constant({0, 31});
    default:
        return steps_.anything(bits);
    }
}

StepId Ranges::of_overflow(llvm::ExtractValueInst& part, Facts facts) {
    auto* const call = dyn_cast<llvm::WithOverflowInst>(part.getAggregateOperand());
    if (call == nullptr || call->isSigned() || call->getBinaryOp() == llvm::Instruction::Sub ||
        !has_interval(call->getLHS())) {
        return steps_.anything(part.getType()->getIntegerBitWidth());
    }
    const unsigned bits = call->getLHS()->getType()->getIntegerBitWidth();
    const bool adds = call->getBinaryOp() == llvm::Instruction::Add;
    const StepId a = of(call->getLHS(), facts);
    const StepId b = of(call->getRHS(), facts);
    if (part.getIndices()[0] == 0) {
        return steps_.make(adds ? Operation::add : Operation::multiply, bits, {a, b});
    }
    return adds
               ? steps_.compare(a, Relation::above,
                                steps_.make(Operation::bit_xor, bits, {b, steps_.number(-1)}), bits)
               : steps_.make(Operation::product_overflows, bits, {a, b});
}

StepId Ranges::of_join(llvm::PHINode& phi) {
    // A cycle that is no plain loop comes back to this.
    known_[{&phi, nullptr}] = steps_.anything(phi.getType()->getIntegerBitWidth());
    StepId range = steps_.constant({});
    for (llvm::BasicBlock* from : phi.blocks()) {
        if (tree_.isReachableFromEntry(from)) {
            const StepId incoming =
                of(phi.getIncomingValueForBlock(from), facts_on_edge(from, phi.getParent()));
            range = steps_.join(range, steps_.given(may_take(from, phi.getParent()), incoming));
        }
    }
    return range;
}

} // namespace accel::cc
