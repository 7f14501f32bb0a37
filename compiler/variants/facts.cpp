// The part of Ranges that learns from branches.
#include "variants/ranges.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

struct Junction {
    llvm::Value* left = nullptr;
    llvm::Value* right = nullptr;
    /// Both parts have the outcome of the whole. Otherwise at least one has.
    bool needs_both = false;
};

std::optional<Junction> junction_in(llvm::Value* condition, bool holds) {
    namespace match = llvm::PatternMatch;
    Junction parts;
    const auto left = match::m_Value(parts.left);
    const auto right = match::m_Value(parts.right);
    const bool is_and = match::match(condition, match::m_LogicalAnd(left, right));
    if (!is_and && !match::match(condition, match::m_LogicalOr(left, right))) {
        return {};
    }
    parts.needs_both = is_and == holds;
    return parts;
}

/// The condition of the branch, if it has to have one outcome for control to take the edge.
std::pair<llvm::Value*, bool> condition_of_edge(llvm::BasicBlock* from, llvm::BasicBlock* to) {
    const auto* branch = dyn_cast<llvm::BranchInst>(from->getTerminator());
    if (branch == nullptr || from->getUniqueSuccessor() != nullptr) {
        return {nullptr, false};
    }
    return {branch->getCondition(), branch->getSuccessor(0) == to};
}

bool is_sum(const llvm::Value* value) {
    namespace match = llvm::PatternMatch;
    return match::match(value, match::m_AddLike(match::m_Value(), match::m_Value()));
}

/// Whether a bound on `side` gives one on `value`.
bool leads_to(llvm::Value* side, llvm::Value* value, unsigned depth = 3) {
    if (side == value || depth == 0 || !isa<llvm::Instruction>(side)) {
        return side == value;
    }
    if (!is_sum(side) &&
        !isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst, llvm::FreezeInst>(side)) {
        return false;
    }
    return std::ranges::any_of(cast<llvm::User>(side)->operand_values(), [&](llvm::Value* operand) {
        return operand->getType()->getIntegerBitWidth() <= 64 &&
               leads_to(operand, value, depth - 1);
    });
}

} // namespace

Ranges::Facts Ranges::with(Facts earlier, llvm::Value* condition, bool holds) {
    namespace match = llvm::PatternMatch;
    if (llvm::Value* inner = nullptr;
        match::match(condition, match::m_Not(match::m_Value(inner)))) {
        return with(earlier, inner, !holds);
    }
    if (const auto parts = junction_in(condition, holds); parts && parts->needs_both) {
        return with(with(earlier, parts->left, holds), parts->right, holds);
    }
    auto* const comparison = dyn_cast<llvm::ICmpInst>(condition);
    if (comparison == nullptr || sources_.is_launch_wide(comparison)) {
        return earlier;
    }
    const llvm::Type* const type = comparison->getOperand(0)->getType();
    const bool is_of_integers = type->isIntegerTy() && type->getIntegerBitWidth() <= 64;
    return is_of_integers ? &*facts_.insert({earlier, comparison, holds}).first : earlier;
}

Ranges::Facts Ranges::facts_on_edge(llvm::BasicBlock* from, llvm::BasicBlock* to) {
    const auto [condition, holds] = condition_of_edge(from, to);
    const Facts before = facts_in_.lookup(from);
    return condition != nullptr ? with(before, condition, holds) : before;
}

StepId Ranges::may_be(llvm::Value* condition, bool holds) {
    if (sources_.is_launch_wide(condition)) {
        return steps_.compare(of(condition, nullptr), holds ? Relation::unequal : Relation::equal,
                              steps_.number(0), 1);
    }
    if (const auto parts = junction_in(condition, holds)) {
        const StepId left = may_be(parts->left, holds);
        const StepId right = may_be(parts->right, holds);
        return parts->needs_both ? steps_.choose(left, right, steps_.constant(intervals::no))
                                 : steps_.join(left, right);
    }
    return steps_.constant(intervals::yes);
}

StepId Ranges::may_take(llvm::BasicBlock* from, llvm::BasicBlock* to) {
    const StepId never = steps_.constant(intervals::no);
    const StepId reached = is_reached(*from->getTerminator());
    const auto [condition, holds] = condition_of_edge(from, to);
    return condition != nullptr ? steps_.choose(reached, may_be(condition, holds), never) : reached;
}

StepId Ranges::is_reached(llvm::Instruction& instruction) {
    const auto found = is_reached_.find(instruction.getParent());
    return found != is_reached_.end() ? found->second : steps_.constant(intervals::yes);
}

void Ranges::visit_blocks(llvm::Function& function) {
    const llvm::PostDominatorTree later(function);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
        if (block->isEntryBlock()) {
            continue;
        }
        llvm::BasicBlock* const above = tree_[block]->getIDom()->getBlock();
        const bool has_one_way_in = llvm::is_contained(llvm::successors(above), block) &&
                                    tree_.dominates(llvm::BasicBlockEdge(above, block), block);
        const Facts facts = has_one_way_in ? facts_on_edge(above, block) : facts_in_.lookup(above);
        facts_in_[block] = facts;
        llvm::Value* const guard = has_one_way_in ? condition_of_edge(above, block).first : nullptr;
        if (unclear_.contains(above) ||
            (guard != nullptr && !later.dominates(block, above) && is_unclear(guard))) {
            unclear_.insert(block);
        }

        StepId reached = is_reached(*above->getTerminator());
        if (!later.dominates(block, above)) {
            reached = steps_.constant({});
            for (llvm::BasicBlock* from : llvm::predecessors(block)) {
                if (!tree_.dominates(block, from)) {
                    reached = steps_.join(reached, may_take(from, block));
                }
            }
            reached = steps_.is_within(steps_.constant(intervals::yes), reached);
        }
        is_reached_[block] = reached;
    }
}

StepId Ranges::restrict_through(llvm::Value* side, llvm::Value* value, StepId range, Facts facts,
                                Restriction restrict) {
    if (side == value) {
        return restrict(range);
    }
    auto& instruction = *cast<llvm::Instruction>(side);
    const unsigned at = is_sum(side) && !leads_to(instruction.getOperand(0), value) ? 1 : 0;
    llvm::Value* const inner = instruction.getOperand(at);
    const unsigned bits = side->getType()->getIntegerBitWidth();
    const unsigned inner_bits = inner->getType()->getIntegerBitWidth();
    // Applies the instruction, restricts the result, and undoes the instruction.
    const auto round_trip = [&](StepId x) {
        if (is_sum(side)) {
            const StepId other = of(instruction.getOperand(1 - at), facts);
            return steps_.make(Operation::subtract, bits,
                               {restrict(steps_.make(Operation::add, bits, {x, other})), other});
        }
        if (isa<llvm::TruncInst>(side)) {
            const StepId fits = steps_.is_within(x, steps_.anything(bits));
            return steps_.choose(fits, restrict(steps_.make(Operation::truncate, bits, {x})), x);
        }
        if (isa<llvm::ZExtInst>(side)) {
            const StepId wide = restrict(steps_.make(Operation::zero_extend, inner_bits, {x}));
            return steps_.make(Operation::truncate, inner_bits, {wide});
        }
        return restrict(x);
    };
    return restrict_through(inner, value, range, facts, [&](StepId x) {
        return steps_.where(x, Relation::equal, round_trip(x), inner_bits);
    });
}

StepId Ranges::refine(llvm::Value* value, StepId range, Facts facts) {
    if (facts == nullptr) {
        return range;
    }
    range = refine(value, range, facts->earlier);
    llvm::ICmpInst& comparison = *facts->comparison;
    for (const unsigned at : {0U, 1U}) {
        if (llvm::Value* const side = comparison.getOperand(at); leads_to(side, value)) {
            const StepId other = of(comparison.getOperand(1 - at), facts->earlier);
            range = restrict_through(side, value, range, facts->earlier, [&](StepId x) {
                return steps_.where(x, relation_of(facts->predicate_of(at)), other,
                                    side->getType()->getIntegerBitWidth());
            });
        }
    }
    return range;
}

bool Ranges::is_unclear(llvm::Value* condition) {
    if (sources_.is_launch_wide(condition)) {
        return false;
    }
    if (const auto parts = junction_in(condition, true)) {
        return is_unclear(parts->left) || is_unclear(parts->right);
    }
    auto* const comparison = dyn_cast<llvm::ICmpInst>(condition);
    return comparison == nullptr ||
           std::ranges::any_of(comparison->operand_values(), [&](llvm::Value* side) {
               using llvm::Instruction;
               return Sources::depends_on_data(side) ||
                      (!sources_.is_launch_wide(side) &&
                       llvm::is_contained({Instruction::And, Instruction::URem, Instruction::SRem},
                                          llvm::Operator::getOpcode(side)));
           });
}

} // namespace accel::cc
