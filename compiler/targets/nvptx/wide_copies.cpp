#include "targets/nvptx/passes.hpp"

namespace accel::cc {
namespace {

/// The size from which NVPTXLowerAggrCopies makes a loop over bytes.
constexpr u64 wide_bytes = 128;
constexpr u64 piece_bytes = 16;

bool suits_vectors(const llvm::MemIntrinsic& call) {
    const auto* const length = dyn_cast<llvm::ConstantInt>(call.getLength());
    const auto* const copy = dyn_cast<llvm::MemTransferInst>(&call);
    const llvm::Align alignment =
        std::max(call.getDestAlign().valueOrOne(),
                 copy != nullptr ? copy->getSourceAlign().valueOrOne() : llvm::Align());
    return length != nullptr && !call.isVolatile() && alignment >= piece_bytes &&
           length->getZExtValue() % piece_bytes == 0 && length->getZExtValue() <= wide_bytes &&
           (copy != nullptr || isa<llvm::MemSetInst>(call));
}

void replace_with_vectors(llvm::MemIntrinsic& call) {
    llvm::IRBuilder<> builder(&call);
    llvm::Type* const type = llvm::FixedVectorType::get(builder.getInt32Ty(), piece_bytes / 4);
    const auto at = [&](llvm::Value* start, u64 offset) {
        return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    };
    // All loads come first, since the two sides of a memmove may overlap.
    const u64 length = cast<llvm::ConstantInt>(call.getLength())->getZExtValue();
    std::vector<llvm::Value*> values;
    for (u64 offset = 0; offset < length; offset += piece_bytes) {
        if (auto* const copy = dyn_cast<llvm::MemTransferInst>(&call)) {
            values.push_back(builder.CreateAlignedLoad(
                type, at(copy->getRawSource(), offset),
                llvm::commonAlignment(copy->getSourceAlign().valueOrOne(), offset)));
        } else {
            llvm::Value* const byte = cast<llvm::MemSetInst>(call).getValue();
            values.push_back(
                builder.CreateBitCast(builder.CreateVectorSplat(piece_bytes, byte), type));
        }
    }
    for (const auto [index, value] : llvm::enumerate(values)) {
        const u64 offset = index * piece_bytes;
        builder.CreateAlignedStore(value, at(call.getRawDest(), offset),
                                   llvm::commonAlignment(call.getDestAlign().valueOrOne(), offset));
    }
    call.eraseFromParent();
}

} // namespace

void copy_in_vectors(llvm::Module& module) {
    for (llvm::MemIntrinsic* call : instructions_of<llvm::MemIntrinsic>(module)) {
        if (suits_vectors(*call)) {
            replace_with_vectors(*call);
        }
    }
}

void separate_wide_copies(llvm::Module& module) {
    for (llvm::StoreInst* store : instructions_of<llvm::StoreInst>(module)) {
        llvm::Value* value = store->getValueOperand();
        if (isa<llvm::LoadInst>(value) &&
            module.getDataLayout().getTypeStoreSize(value->getType()) >= wide_bytes) {
            store->setOperand(0, llvm::IRBuilder<>(store).CreateFreeze(value));
        }
    }
}

} // namespace accel::cc
