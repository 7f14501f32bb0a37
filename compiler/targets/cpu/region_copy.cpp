#include "targets/cpu/region_copy.hpp"

#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace accel::cc {

RegionCopy::RegionCopy(Frame& frame, const Plan& plan, const Cut& cut, const ThreadPlace& thread,
                       llvm::IRBuilder<>& builder)
    : frame_(frame), plan_(plan), cut_(cut), thread_(thread), entrance_(builder.GetInsertBlock()) {
    copies_[cut.block->getParent()->getArg(0)] = frame.function->getArg(1);
    for (llvm::Instruction* value : cut.needs) {
        if (has(*value)) {
            copies_[value] = arrivals_[value] = bring(builder, *value);
        }
    }
    for (llvm::BasicBlock* block : cut.region) {
        if (!is_uniform() || plan.before_cut.contains(block)) {
            blocks_[block] = frame.add_block(is_uniform() ? "uniform" : "thread");
        }
    }
    builder.CreateBr(blocks_[cut.block]);
}

void RegionCopy::write(llvm::function_ref<void(llvm::IRBuilder<>&, unsigned)> leave) {
    for (const auto& [block, copy] : blocks_) {
        llvm::IRBuilder<> builder(copy);
        for (llvm::Instruction& instruction : *block) {
            if (!instruction.isTerminator() && has(instruction)) {
                copy_instruction(builder, instruction);
            }
        }
        copy_branch(*block, builder);
    }
    for (const auto& [block, next] : exits_) {
        llvm::IRBuilder<> builder(block);
        store_for(builder, next);
        leave(builder, next);
    }
    connect();
}

void RegionCopy::close_exit() {
    auto& branch = *cast<llvm::BranchInst>(copies_[cut_.exit]);
    branch.setCondition(llvm::ConstantInt::getBool(branch.getContext(), !cut_.leaves_if));
}

bool RegionCopy::has(const llvm::Instruction& instruction) const {
    return !is_uniform() || !plan_.varying.contains(&instruction) ||
           (isa<llvm::AllocaInst>(instruction) && !is_private_array(&instruction));
}

llvm::Value* RegionCopy::bring(llvm::IRBuilder<>& builder, llvm::Instruction& value) {
    if (auto* local = dyn_cast<llvm::AllocaInst>(&value)) {
        return frame_.array(builder, *local, thread_.rank);
    }
    if (plan_.crossings.lookup(&value) != Crossing::computed_anew) {
        return frame_.load(builder, value, thread_.rank);
    }
    llvm::Instruction* const copy = builder.Insert(passed(value));
    remap(*copy);
    return copy;
}

llvm::Instruction* RegionCopy::passed(llvm::Instruction& instruction) {
    const auto check = Check::of(&instruction);
    return check ? new llvm::BitCastInst(check->index(), instruction.getType())
                 : instruction.clone();
}

void RegionCopy::copy_instruction(llvm::IRBuilder<>& builder, llvm::Instruction& instruction) {
    llvm::Value* copy = nullptr;
    if (auto* local = dyn_cast<llvm::AllocaInst>(&instruction)) {
        copy = frame_.array(builder, *local, thread_.rank);
    } else if (Wait::of(&instruction)) {
        llvm::Type* const type = instruction.getType();
        copy = !cut_.is_wave_operation()
                   ? static_cast<llvm::Value*>(builder.getInt64(0))
                   : builder.CreateLoad(type, frame_.record(builder, offsetof(SplitThreads, result),
                                                            type, thread_.rank));
    } else {
        copy = builder.Insert(is_uniform() ? passed(instruction) : instruction.clone());
    }
    copies_[&instruction] = copy;
}

llvm::BasicBlock* RegionCopy::exit_to(unsigned next) {
    return exits_.emplace_back(frame_.add_block("leave"), next).first;
}

llvm::BasicBlock* RegionCopy::target_for(llvm::BasicBlock* successor) {
    if (is_uniform() && plan_.ways_out.contains(successor)) {
        successor = plan_.ways_out.lookup(successor);
    }
    if (const auto cut = plan_.cut_at.find(successor); cut != plan_.cut_at.end()) {
        return exit_to(cut->second);
    }
    return blocks_.contains(successor) ? blocks_.lookup(successor) : exit_to(0);
}

void RegionCopy::copy_branch(llvm::BasicBlock& block, llvm::IRBuilder<>& builder) {
    llvm::Instruction& branch = *block.getTerminator();
    if (isa<llvm::ReturnInst>(branch)) {
        builder.CreateBr(exit_to(0));
    } else if (!has(branch)) {
        builder.CreateBr(target_for(plan_.joins.lookup(&block)));
    } else {
        llvm::Instruction* const copy = builder.Insert(branch.clone());
        copies_[&branch] = copy;
        if (plan_.has_stepped_loops || is_uniform()) {
            copy->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
        }
        for (unsigned i = 0; i < copy->getNumSuccessors(); ++i) {
            copy->setSuccessor(i, target_for(copy->getSuccessor(i)));
        }
    }
}

void RegionCopy::store_for(llvm::IRBuilder<>& builder, unsigned next) {
    const Crossing kept = is_uniform() ? Crossing::uniform : Crossing::stored;
    for (llvm::Instruction* value : plan_.cuts[next].needs) {
        if (plan_.crossings.lookup(value) == kept && blocks_.contains(value->getParent())) {
            frame_.store(builder, *value, value, thread_.rank);
        }
    }
}

void RegionCopy::remap(llvm::Instruction& instruction) {
    for (llvm::Use& operand : instruction.operands()) {
        if (llvm::Value* copy = copies_.lookup(operand)) {
            operand = copy;
        }
    }
}

void RegionCopy::trim(llvm::PHINode& phi) {
    for (unsigned i = phi.getNumIncomingValues(); i-- > 0;) {
        llvm::BasicBlock* const from = blocks_.lookup(phi.getIncomingBlock(i));
        if (from != nullptr && llvm::is_contained(llvm::successors(from), phi.getParent())) {
            phi.setIncomingBlock(i, from);
        } else {
            phi.removeIncomingValue(i, false);
        }
    }
}

void RegionCopy::connect() {
    std::vector<llvm::BasicBlock*> all;
    llvm::append_range(all, llvm::make_second_range(blocks_));
    llvm::append_range(all, llvm::make_first_range(exits_));
    for (llvm::BasicBlock* block : all) {
        for (llvm::PHINode& phi : block->phis()) {
            trim(phi);
        }
        llvm::for_each(*block, [&](llvm::Instruction& each) { remap(each); });
    }
    // In a loop, a value may come from before the cut or from this copy.
    for (const auto& [value, arrival] : arrivals_) {
        if (llvm::BasicBlock* home = blocks_.lookup(value->getParent())) {
            choose_between(*copies_[value], *home, *arrival);
        }
    }
}

void RegionCopy::choose_between(llvm::Value& copy, llvm::BasicBlock& home, llvm::Value& arrival) {
    llvm::SSAUpdater updater;
    updater.Initialize(copy.getType(), "");
    updater.AddAvailableValue(entrance_, &arrival);
    updater.AddAvailableValue(&home, &copy);
    for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(copy.uses()))) {
        auto* const user = cast<llvm::Instruction>(use->getUser());
        if (isa<llvm::PHINode>(user) || user->getParent() != &home) {
            updater.RewriteUse(*use);
        }
    }
}

} // namespace accel::cc
