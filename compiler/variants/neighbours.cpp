#include "variants/neighbours.hpp"

#include "variants/loop_analyses.hpp"
#include "variants/sources.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {
namespace {

/// Whether the instruction does the same for a thread, whichever thread runs it and whenever.
bool is_portable(llvm::Instruction& instruction, u32 axis) {
    if (const auto quantity = quantity_of(&instruction)) {
        return *quantity < Quantity::index && *quantity != along(Quantity::grid_size, axis) &&
               *quantity != along(Quantity::thread_index, axis) &&
               *quantity != along(Quantity::block_index, axis);
    }
    if (const std::vector<Access> accesses = accesses_of(instruction); !accesses.empty()) {
        // An atomic whose result is used may be a lock, for which another neighbour would wait.
        const bool may_wait =
            instruction.isVolatile() || (instruction.isAtomic() && !instruction.use_empty());
        return !may_wait && std::ranges::none_of(accesses, [](const Access& access) {
            return access.address().base->getType()->getPointerAddressSpace() ==
                   shared_address_space;
        });
    }
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) {
        return !isa<llvm::AllocaInst, llvm::FenceInst>(instruction);
    }
    if (is_audit(call) || BoundedBase::of(&instruction) ||
        isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(call)) {
        return true;
    }
    // A vendor's intrinsic or assembly without a float may read the thread's position.
    const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(call);
    const bool has_float =
        call->getType()->isFPOrFPVectorTy() ||
        (call->arg_size() != 0 && call->getArgOperand(0)->getType()->isFPOrFPVectorTy());
    return intrinsic != nullptr && call->doesNotAccessMemory() && !call->isConvergent() &&
           call->willReturn() && (has_float || !call->getCalledFunction()->isTargetIntrinsic());
}

/// Whether the value changes its course only at a few positions, as a comparison with an edge does.
bool is_regular(llvm::Value* value, const Neighbours& neighbours) {
    if (value == neighbours.position || !neighbours.varies(value)) {
        return true;
    }
    using llvm::Instruction;
    auto& instruction = *cast<Instruction>(value);
    const bool is_logical = value->getType()->isIntegerTy(1) &&
                            (instruction.isBitwiseLogicOp() || isa<llvm::SelectInst>(value));
    const bool is_linear =
        isa<llvm::ICmpInst, llvm::ZExtInst, llvm::SExtInst, llvm::FreezeInst>(value) ||
        (isa<llvm::TruncInst>(value) && value->getType()->isIntegerTy(32)) ||
        llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                           instruction.getOpcode());
    return (is_logical || is_linear) &&
           std::ranges::all_of(instruction.operand_values(), [&](llvm::Value* operand) {
               return is_regular(operand, neighbours);
           });
}

} // namespace

Neighbours::Neighbours(llvm::Function& function, u32 along_axis, llvm::CallInst* call)
    : entry(function), axis(along_axis), position(call) {
    // Neighbours that store one value in one place may do so once, but each has to add.
    std::vector<llvm::Value*> roots{position};
    llvm::append_range(roots, instructions_of<llvm::AtomicRMWInst>(entry));
    llvm::append_range(roots, instructions_of<llvm::AtomicCmpXchgInst>(entry));
    varying_ = dependents_of(roots);
}

std::optional<Neighbours> Neighbours::find(llvm::Function& entry, u32 axis) {
    const std::vector<llvm::Instruction*> body = instructions_of(entry);
    std::vector<llvm::CallInst*> positions = quantities_in(entry);
    std::erase_if(positions, [&](llvm::CallInst* call) {
        return quantity_of(call) != along(Quantity::global_index, axis);
    });
    if (positions.size() != 1 ||
        !std::ranges::all_of(body, [&](auto* each) { return is_portable(*each, axis); })) {
        return {};
    }
    Neighbours neighbours(entry, axis, positions[0]);
    std::vector<llvm::Instruction*> writes = body;
    std::erase_if(
        writes, [](auto* each) { return !each->mayWriteToMemory() || accesses_of(*each).empty(); });
    const AfterWrites after(writes);
    for (llvm::BasicBlock& block : entry) {
        llvm::Instruction* const end = block.getTerminator();
        if (neighbours.varies(end) && (!isa<llvm::BranchInst>(end) || after.has(*end) ||
                                       !is_regular(end->getOperand(0), neighbours))) {
            return {};
        }
    }
    return neighbours;
}

/// Adds a loop around a copy of the whole entry, and returns its first block.
llvm::BasicBlock* Neighbours::add_one_by_one(llvm::Value* first, u32 factor, llvm::Value* extent) {
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> blocks(llvm::make_pointer_range(llvm::drop_begin(entry)));
    for (llvm::BasicBlock*& block : blocks) {
        llvm::BasicBlock* const copy = llvm::CloneBasicBlock(block, copies, "", &entry);
        copies[std::exchange(block, copy)] = copy;
    }
    llvm::remapInstructionsInBlocks(blocks, copies);
    const auto add_block = [&](const char* name) {
        return llvm::BasicBlock::Create(entry.getContext(), name, &entry);
    };
    llvm::BasicBlock* const start = add_block("one_by_one");
    llvm::BasicBlock* const head = add_block("neighbour");
    llvm::BasicBlock* const next = add_block("next_neighbour");
    llvm::BasicBlock* const done = add_block("done");
    llvm::IRBuilder<> builder(start);
    llvm::Value* const end = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::umin, builder.CreateNUWAdd(first, builder.getInt32(factor)), extent);
    builder.CreateBr(head);
    builder.SetInsertPoint(head);
    llvm::PHINode* const each = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.CreateCondBr(builder.CreateICmpULT(each, end), blocks[0], done);
    builder.SetInsertPoint(next);
    each->addIncoming(first, start);
    each->addIncoming(builder.CreateNUWAdd(each, builder.getInt32(1)), next);
    builder.CreateBr(head);
    builder.SetInsertPoint(done);
    builder.CreateRetVoid();

    replace(*cast<llvm::Instruction>(copies[position]), each);
    for (llvm::BasicBlock* block : blocks) {
        if (llvm::Instruction* last = block->getTerminator(); isa<llvm::ReturnInst>(last)) {
            llvm::IRBuilder<>(last).CreateBr(next);
            last->eraseFromParent();
        }
    }
    return start;
}

void Neighbours::merge(u32 factor, bool is_flat, Adjust adjust) {
    const llvm::ReversePostOrderTraversal order(&entry);
    std::vector<llvm::Instruction*> originals;
    for (llvm::BasicBlock* block : order) {
        llvm::copy_if(llvm::make_pointer_range(*block), std::back_inserter(originals),
                      [&](llvm::Instruction* each) { return varies(each) && each != position; });
    }

    llvm::BasicBlock* const together = &entry.front();
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(entry.getContext(), "", &entry, together));
    llvm::Value* const extent =
        is_flat ? read_quantity(builder, Quantity::threads)
                : builder.CreateMul(read_header(builder, offsetof(LaunchHeader, blocks_asked)),
                                    read_quantity(builder, along(Quantity::block_size, axis)));
    llvm::Value* const first =
        builder.CreateMul(read_quantity(builder, along(Quantity::global_index, axis)),
                          builder.getInt32(factor), "", true, true);
    std::vector<llvm::DenseMap<llvm::Value*, llvm::Value*>> copies(factor);
    for (u32 i = 0; i < factor; ++i) {
        copies[i][position] = builder.CreateAdd(first, builder.getInt32(i), "", true, true);
    }
    llvm::BasicBlock* const one_by_one = add_one_by_one(first, factor, extent);
    llvm::MDNode* const likely = llvm::MDBuilder(entry.getContext()).createLikelyBranchWeights();
    builder.CreateCondBr(builder.CreateICmpULT(copies.back()[position], extent), together,
                         one_by_one, likely);

    std::vector<llvm::BranchInst*> branches;
    for (llvm::Instruction* original : originals) {
        if (auto* branch = dyn_cast<llvm::BranchInst>(original)) {
            branches.push_back(branch);
            continue;
        }
        for (u32 i = 0; i < factor; ++i) {
            llvm::Instruction* const copy = llvm::IRBuilder<>(original).Insert(original->clone());
            // A scope of `__restrict__` speaks of one thread's accesses.
            copy->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
            adjust(*original, *copy, i);
            copies[i][original] = copy;
        }
    }
    for (auto& own : copies) {
        for (llvm::Instruction* original : originals) {
            if (llvm::Value* copy = own.lookup(original)) {
                for (llvm::Use& operand : cast<llvm::User>(copy)->operands()) {
                    operand = varies(operand) ? own[operand] : operand.get();
                }
            }
        }
    }
    for (llvm::BranchInst* branch : branches) {
        llvm::BasicBlock* const before = branch->getParent();
        llvm::BasicBlock* const agreed = before->splitBasicBlock(branch);
        builder.SetInsertPoint(before->getTerminator());
        llvm::SmallVector<llvm::Value*> outcomes;
        for (auto& own : copies) {
            outcomes.push_back(own[branch->getCondition()]);
        }
        llvm::Value* const all = builder.CreateAnd(outcomes);
        builder.CreateCondBr(builder.CreateICmpEQ(all, builder.CreateOr(outcomes)), agreed,
                             one_by_one, likely);
        before->getTerminator()->eraseFromParent();
        branch->setCondition(all);
    }
    std::erase_if(originals, [](llvm::Instruction* each) { return isa<llvm::BranchInst>(each); });
    originals.push_back(position);
    std::ranges::for_each(originals, &llvm::Instruction::dropAllReferences);
    for (llvm::Instruction* original : originals) {
        original->eraseFromParent();
    }

    // Few threads go one by one, so that code should be short.
    const LoopAnalyses analyses(entry);
    llvm::Loop* const rare = analyses.loops.getLoopFor(one_by_one->getSingleSuccessor());
    if (rare != nullptr) {
        std::ranges::for_each(rare->getLoopsInPreorder(), &llvm::Loop::setLoopAlreadyUnrolled);
    }
}

} // namespace accel::cc
