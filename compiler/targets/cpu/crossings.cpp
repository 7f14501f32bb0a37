// Finding the values that a thread takes across each cut.
#include "targets/cpu/plan.hpp"

namespace accel::cc {
namespace {

/// A value that takes more instructions than this to compute is stored. LLVM cannot tell that
/// stored addresses are side by side, so the bound is generous.
constexpr unsigned max_recomputed_instructions = 40;

class CrossingFinder {
public:
    explicit CrossingFinder(Plan& plan) : plan_(plan) {}

    /// Adds the value to the needs of each cut that lies between it and a use.
    void follow(llvm::Instruction& value) {
        llvm::SetVector<llvm::BasicBlock*> entered;
        const auto enter = [&](llvm::BasicBlock* block) {
            if (block != value.getParent()) {
                entered.insert(block);
            }
        };
        for (const llvm::Use& use : value.uses()) {
            auto* const user = cast<llvm::Instruction>(use.getUser());
            const auto* phi = dyn_cast<llvm::PHINode>(user);
            // A thread hands over the operands of a wave operation as it arrives.
            enter(phi != nullptr   ? phi->getIncomingBlock(use)
                  : Wait::of(user) ? user->getParent()->getSinglePredecessor()
                                   : user->getParent());
        }
        for (std::size_t next = 0; next < entered.size(); ++next) {
            llvm::BasicBlock* const block = entered[next];
            if (const auto cut = plan_.cut_at.find(block); cut != plan_.cut_at.end()) {
                need(plan_.cuts[cut->second], value);
            }
            llvm::for_each(llvm::predecessors(block), enter);
        }
    }

private:
    /// The operands come first in the list. None can have changed since the value was computed,
    /// because every way from an operand to the cut passes the value.
    void need(Cut& cut, llvm::Instruction& value) {
        if (cut.needs.contains(&value)) {
            return;
        }
        const Crossing crossing = crossing_of(value);
        if (crossing == Crossing::computed_anew) {
            for (llvm::Value* operand : value.operand_values()) {
                if (auto* instruction = dyn_cast<llvm::Instruction>(operand)) {
                    need(cut, *instruction);
                }
            }
        }
        plan_.crossings[&value] = crossing;
        cut.needs.insert(&value);
    }

    Crossing crossing_of(llvm::Instruction& value) {
        if (isa<llvm::AllocaInst>(value)) {
            return Crossing::computed_anew;
        }
        if (plan_.is_convergent && !plan_.varying.contains(&value)) {
            return Crossing::uniform;
        }
        return cost_of(value) <= max_recomputed_instructions ? Crossing::computed_anew
                                                             : Crossing::stored;
    }

    unsigned cost_of(llvm::Instruction& value) {
        constexpr unsigned too_much = max_recomputed_instructions + 1;
        if (isa<llvm::AllocaInst>(value) || quantity_of(&value) ||
            (plan_.is_convergent && !plan_.varying.contains(&value))) {
            return 0;
        }
        if (const auto known = costs_.find(&value); known != costs_.end()) {
            return known->second;
        }
        // Only what may be part of an address is worth computing in each turn of a loop.
        const bool is_cheap = is_repeatable(value) && !isa<llvm::FPMathOperator>(value);
        unsigned cost = is_cheap ? 1 : too_much;
        for (llvm::Value* operand : value.operand_values()) {
            if (auto* instruction = dyn_cast<llvm::Instruction>(operand);
                instruction != nullptr && cost < too_much) {
                cost += cost_of(*instruction);
            }
        }
        return costs_[&value] = std::min(cost, too_much);
    }

    Plan& plan_;
    llvm::DenseMap<llvm::Instruction*, unsigned> costs_;
};

} // namespace

void find_crossings(llvm::Function& entry, Plan& plan) {
    CrossingFinder finder(plan);
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        finder.follow(instruction);
    }
}

} // namespace accel::cc
