// Shared memory, in a function that one worker runs for the whole block.
#include "targets/cpu/threads.hpp"
#include "variants/accesses.hpp"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/ValueTracking.h>

namespace accel::cc {
namespace {

/// Writes instructions for the constants that name a shared array, at the start of the entry.
class ArrayMover {
public:
    explicit ArrayMover(llvm::Function& entry) : builder_(&entry.getEntryBlock().front()) {}

    llvm::Value* moved(llvm::Value* value) {
        if (!isa<llvm::GlobalVariable, llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
            return value;
        }
        if (!known_.contains(value)) {
            llvm::Value* const result = move(*cast<llvm::Constant>(value));
            known_[value] = result;
        }
        return known_[value];
    }

    u64 bytes = 0;

private:
    llvm::Value* move(llvm::Constant& constant) {
        if (auto* array = dyn_cast<llvm::GlobalVariable>(&constant)) {
            return array->getAddressSpace() == shared_address_space ? allocate(*array) : array;
        }
        std::vector<llvm::Value*> parts;
        for (llvm::Value* operand : constant.operand_values()) {
            parts.push_back(moved(operand));
        }
        if (llvm::equal(parts, constant.operand_values())) {
            return &constant;
        }
        if (auto* expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
            if (expression->getOpcode() == llvm::Instruction::AddrSpaceCast &&
                parts[0]->stripPointerCasts()->getType() == constant.getType()) {
                return parts[0]->stripPointerCasts();
            }
            llvm::Instruction* const copy = expression->getAsInstruction();
            llvm::copy(parts, copy->op_begin());
            return builder_.Insert(copy);
        }
        llvm::Value* whole = llvm::PoisonValue::get(constant.getType());
        for (unsigned at = 0; at < parts.size(); ++at) {
            whole = constant.getType()->isVectorTy()
                        ? builder_.CreateInsertElement(whole, parts[at], at)
                        : builder_.CreateInsertValue(whole, parts[at], at);
        }
        return whole;
    }

    llvm::Value* allocate(llvm::GlobalVariable& array) {
        llvm::AllocaInst* const local = builder_.CreateAlloca(array.getValueType());
        local->setAlignment(std::max(array.getAlign().valueOrOne(), local->getAlign()));
        local->setMetadata(shared_mark, llvm::MDNode::get(array.getContext(), {}));
        bytes += *local->getAllocationSize(local->getDataLayout()) + local->getAlign().value();
        return builder_.CreateAddrSpaceCast(local, array.getType());
    }

    llvm::IRBuilder<> builder_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> known_;
};

/// One worker runs a block, so an atomic operation on its shared memory needs no lock.
void narrow_shared_atomics(llvm::Function& entry) {
    for (const Access& access : accesses_in(entry)) {
        llvm::SmallVector<const llvm::Value*> objects;
        llvm::getUnderlyingObjects(access.pointer->get(), objects, nullptr, 0);
        const bool is_local = llvm::all_of(objects, [](const llvm::Value* object) {
            return isa<llvm::AllocaInst>(object) || is_call_of(object, markers::block_memory);
        });
        if (access.instruction().isAtomic()) {
            const auto scope = is_local ? llvm::SyncScope::SingleThread : llvm::SyncScope::System;
            llvm::TypeSwitch<llvm::Instruction*>(&access.instruction())
                .Case<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst,
                      llvm::AtomicCmpXchgInst>(
                    [&](auto* atomic) { atomic->setSyncScopeID(scope); });
        }
    }
}

} // namespace

u64 adopt_shared_memory(llvm::Function& entry) {
    ArrayMover mover(entry);
    for (llvm::Instruction* instruction : instructions_of(entry)) {
        for (llvm::Use& operand : instruction->operands()) {
            operand = mover.moved(operand);
        }
    }
    narrow_shared_atomics(entry);
    return mover.bytes;
}

} // namespace accel::cc
