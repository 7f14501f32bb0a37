#include "targets/amdgcn/passes.hpp"

namespace accel::cc {

void pin_branch_results(llvm::Function& function) {
    for (llvm::PHINode* phi : instructions_of<llvm::PHINode>(function)) {
        for (llvm::Use& incoming : phi->incoming_values()) {
            llvm::BasicBlock* const block = phi->getIncomingBlock(incoming);
            auto* const value = dyn_cast<llvm::Instruction>(incoming.get());
            if (value == nullptr || value->getParent() != block || isa<llvm::PHINode>(value) ||
                block->getSingleSuccessor() == nullptr) {
                continue;
            }
            // LLVM moves only what has no operand in its own block. The others need no pin.
            if (llvm::none_of(value->operand_values(), [&](const llvm::Value* operand) {
                    const auto* source = dyn_cast<llvm::Instruction>(operand);
                    return source != nullptr && source->getParent() == block;
                })) {
                incoming.set(llvm::IRBuilder<>(block->getTerminator()).CreateFreeze(value));
            }
        }
    }
}

} // namespace accel::cc
