#include "targets/nvptx/passes.hpp"

namespace accel::cc {

void separate_wide_copies(llvm::Module& module) {
    // The size from which NVPTXLowerAggrCopies makes the loop.
    constexpr u64 wide_bytes = 128;
    for (llvm::StoreInst* store : instructions_of<llvm::StoreInst>(module)) {
        llvm::Value* value = store->getValueOperand();
        if (isa<llvm::LoadInst>(value) &&
            module.getDataLayout().getTypeStoreSize(value->getType()) >= wide_bytes) {
            store->setOperand(0, llvm::IRBuilder<>(store).CreateFreeze(value));
        }
    }
}

} // namespace accel::cc
