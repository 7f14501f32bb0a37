// LLVM vectorises only innermost loops. Running a kernel's loop in step turns it inside out, so
// that the loop over the threads is the inner one.
#include "targets/cpu/plan.hpp"
#include "variants/accesses.hpp"
#include "variants/loop_analyses.hpp"
#include "variants/sources.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace accel::cc {
namespace {

/// A constant step this long is taken for the number of threads that share a range.
constexpr u64 least_stride = 32;
/// Each variable of such a loop goes through memory in each turn.
constexpr std::ptrdiff_t max_stepped_variables = 24;

/// What each turn adds to a variable of the loop, if that is always the same.
llvm::Value* step_of(llvm::PHINode& variable, const llvm::Loop& loop) {
    namespace match = llvm::PatternMatch;
    llvm::Value* const next = variable.getIncomingValueForBlock(loop.getLoopLatch());
    llvm::Value* step = nullptr;
    const bool adds =
        match::match(next, match::m_c_Add(match::m_Specific(&variable), match::m_Value(step)));
    return adds && loop.isLoopInvariant(step) ? step : nullptr;
}

/// Estimates how values change from a thread to its neighbour. Only speed depends on the answers.
class Slopes {
public:
    explicit Slopes(llvm::Function& entry) {
        std::vector<llvm::Value*> roots;
        std::vector<llvm::Value*> sizes;
        for (llvm::Instruction* instruction : instructions_of(entry)) {
            const auto quantity = quantity_of(instruction);
            if (is_position_in_row(instruction) || is_private_array(instruction)) {
                roots.push_back(instruction);
            } else if (quantity == Quantity::threads || quantity == Quantity::block_size) {
                sizes.push_back(instruction);
            }
        }
        sloped_ = dependents_of(roots);
        sized_ = dependents_of(sizes);
    }

    /// In bytes, for a pointer.
    std::optional<u64> of(llvm::Value* value, const llvm::Loop& loop, unsigned depth = 12) const {
        if (!sloped_.contains(value) || is_position_in_row(value)) {
            return sloped_.contains(value) ? 1 : 0;
        }
        if (depth == 0) {
            return {};
        }
        auto& instruction = *cast<llvm::Instruction>(value);
        const auto operand = [&](unsigned at) {
            return of(instruction.getOperand(at), loop, depth - 1);
        };
        if (isa<llvm::GetElementPtrInst>(value)) {
            const Address address(value, instruction.getDataLayout());
            std::optional<u64> sum = of(address.base, loop, depth - 1);
            for (const auto& [index, scale] : address.terms) {
                const auto slope = of(index, loop, depth - 1);
                sum = sum && slope ? std::optional(*sum + *slope * static_cast<u64>(scale))
                                   : std::nullopt;
            }
            return sum;
        }
        if (isa<llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst>(value)) {
            return operand(0);
        }
        if (auto* phi = dyn_cast<llvm::PHINode>(value);
            phi != nullptr && phi->getParent() == loop.getHeader()) {
            llvm::Value* const step = step_of(*phi, loop);
            return step != nullptr && !sloped_.contains(step)
                       ? of(phi->getIncomingValueForBlock(loop.getLoopPreheader()), loop, depth - 1)
                       : std::nullopt;
        }
        const unsigned code = instruction.getOpcode();
        const bool subtracts = code == llvm::Instruction::Sub;
        if (code != llvm::Instruction::Add && code != llvm::Instruction::Or && !subtracts) {
            return {};
        }
        const auto left = operand(0);
        const auto right = left ? operand(1) : std::nullopt;
        return right ? std::optional(subtracts ? *left - *right : *left + *right) : std::nullopt;
    }

    /// Whether the threads start at neighbouring values, and each turn passes over those of all.
    bool is_strided(llvm::PHINode& variable, const llvm::Loop& loop) const {
        llvm::Value* const step = step_of(variable, loop);
        const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(step);
        return step != nullptr && of(&variable, loop) == 1 &&
               (number != nullptr ? number->getValue().sge(least_stride) : sized_.contains(step));
    }

private:
    llvm::DenseSet<llvm::Value*> sloped_;
    llvm::DenseSet<llvm::Value*> sized_;
};

bool would_vectorise(const llvm::Loop& loop, const Slopes& slopes) {
    const auto can_be_vector = [&](llvm::Instruction* instruction) {
        if (isa<llvm::CallInst>(instruction)) {
            return isa<llvm::IntrinsicInst>(instruction) && !instruction->mayReadOrWriteMemory();
        }
        return !instruction->isAtomic() &&
               std::ranges::all_of(accesses_of(*instruction), [&](const Access& access) {
                   const auto slope = slopes.of(access.pointer->get(), loop);
                   return slope == access.bytes || (slope == 0 && !access.writes);
               });
    };
    return loop.isInnermost() && std::ranges::all_of(instructions_in(loop), can_be_vector) &&
           std::ssize(instructions_in(loop)) > 4 &&
           std::distance(loop.getHeader()->phis().begin(), loop.getHeader()->phis().end()) <=
               max_stepped_variables;
}

/// Makes each counter that starts from the thread's position the sum of its start and of a counter
/// that all the threads share. LLVM can then see that their accesses are side by side.
void share_counters(const llvm::Loop& loop, const Slopes& slopes) {
    llvm::BasicBlock* const header = loop.getHeader();
    std::vector<llvm::PHINode*> counters;
    for (llvm::PHINode& variable : header->phis()) {
        if (step_of(variable, loop) != nullptr && slopes.of(&variable, loop) == 1) {
            counters.push_back(&variable);
        }
    }
    for (llvm::PHINode* counter : counters) {
        llvm::Value* const start = counter->getIncomingValueForBlock(loop.getLoopPreheader());
        llvm::IRBuilder<> builder(header, header->begin());
        llvm::PHINode* const shared = builder.CreatePHI(counter->getType(), 2);
        shared->addIncoming(llvm::ConstantInt::get(counter->getType(), 0), loop.getLoopPreheader());
        builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
        shared->addIncoming(builder.CreateAdd(shared, step_of(*counter, loop)),
                            loop.getLoopLatch());
        builder.SetInsertPoint(header, header->getFirstNonPHIIt());
        replace(*counter, builder.CreateAdd(start, shared));
    }
}

SteppedLoop give_blocks(const llvm::Loop& loop, bool is_strided) {
    llvm::BasicBlock* const preheader = loop.getLoopPreheader();
    llvm::BasicBlock* const exit = loop.getUniqueExitBlock();
    llvm::BasicBlock* const guard = preheader->getSinglePredecessor();
    llvm::BasicBlock* const beyond = exit->getSingleSuccessor();
    llvm::BasicBlock* const exiting = loop.getExitingBlock();
    auto* const branch =
        exiting != nullptr ? dyn_cast<llvm::BranchInst>(exiting->getTerminator()) : nullptr;
    llvm::BasicBlock* gate = exit;
    if (guard != nullptr && beyond != nullptr && beyond != preheader &&
        isa<llvm::BranchInst>(guard->getTerminator()) &&
        llvm::is_contained(llvm::successors(guard), beyond)) {
        gate = llvm::SplitBlockPredecessors(beyond, {guard, exit}, "gate");
    }
    const auto after_phis = [](llvm::BasicBlock* block) {
        return block->splitBasicBlock(block->getFirstNonPHIIt());
    };
    return {
        after_phis(loop.getHeader()), after_phis(gate), exit, gate, preheader, branch, is_strided};
}

/// The threads' accesses change their order, which no atomic operation may be able to tell.
bool is_order_free(llvm::Function& entry) {
    return std::ranges::all_of(instructions_of(entry), [](llvm::Instruction* instruction) {
        const auto* update = dyn_cast<llvm::AtomicRMWInst>(instruction);
        return !instruction->isAtomic() || (update != nullptr && update->use_empty() &&
                                            update->getOperation() == llvm::AtomicRMWInst::Add);
    });
}

} // namespace

std::vector<SteppedLoop> prepare_stepped_loops(llvm::Function& entry) {
    if (!is_order_free(entry)) {
        return {};
    }
    std::vector<std::pair<llvm::BasicBlock*, bool>> chosen;
    {
        const Slopes slopes(entry);
        const LoopAnalyses analyses(entry);
        const llvm::Loop* outer = nullptr;
        for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
            if ((outer != nullptr && outer->contains(loop)) || !loop->isLoopSimplifyForm() ||
                loop->getUniqueExitBlock() == nullptr ||
                std::ranges::any_of(instructions_in(*loop),
                                    [](auto* each) { return Wait::of(each).has_value(); })) {
                continue;
            }
            const bool is_strided = llvm::any_of(loop->getHeader()->phis(), [&](auto& variable) {
                return slopes.is_strided(variable, *loop);
            });
            if (is_strided || would_vectorise(*loop, slopes)) {
                chosen.emplace_back(loop->getHeader(), is_strided);
                outer = loop;
            }
        }
    }
    std::vector<SteppedLoop> loops;
    for (const auto& [header, is_strided] : chosen) {
        LoopAnalyses analyses(entry);
        llvm::Loop& loop = *analyses.loops.getLoopFor(header);
        if (loop.isLoopSimplifyForm()) {
            llvm::formLCSSARecursively(loop, analyses.tree, &analyses.loops, nullptr);
            share_counters(loop, Slopes(entry));
            loops.push_back(give_blocks(loop, is_strided));
        }
    }
    return loops;
}

} // namespace accel::cc
