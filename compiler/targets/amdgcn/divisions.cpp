#include "targets/amdgcn/passes.hpp"

#include <llvm/IR/InlineAsm.h>

namespace accel::cc {
namespace {

/// The same integer or vector, of whose bits the code generator knows nothing.
llvm::Value* hidden(llvm::IRBuilder<>& builder, llvm::Value* value) {
    if (isa<llvm::Constant>(value)) {
        return value;
    }
    llvm::Type* const word = builder.getInt32Ty();
    auto* const copy = llvm::InlineAsm::get(llvm::FunctionType::get(word, {word}, false), "",
                                            "=v,0", /*hasSideEffects=*/false);
    const auto bits = static_cast<unsigned>(value->getType()->getPrimitiveSizeInBits());
    const unsigned count = (bits + 31) / 32;
    llvm::Type* const exact = builder.getIntNTy(bits);
    llvm::Type* const padded = builder.getIntNTy(32 * count);
    llvm::Value* words =
        builder.CreateBitCast(builder.CreateZExt(builder.CreateBitCast(value, exact), padded),
                              llvm::FixedVectorType::get(word, count));
    for (unsigned i = 0; i < count; ++i) {
        llvm::CallInst* const call =
            builder.CreateCall(copy, {builder.CreateExtractElement(words, i)});
        call->setDoesNotAccessMemory();
        words = builder.CreateInsertElement(words, call, i);
    }
    return builder.CreateBitCast(builder.CreateTrunc(builder.CreateBitCast(words, padded), exact),
                                 value->getType());
}

} // namespace

void hide_division_operands(llvm::Module& module) {
    for (llvm::BinaryOperator* operation : instructions_of<llvm::BinaryOperator>(module)) {
        if (!operation->isIntDivRem()) {
            continue;
        }
        llvm::IRBuilder<> builder(operation);
        operation->setOperand(1, hidden(builder, operation->getOperand(1)));
        if (operation->getType()->getScalarSizeInBits() > 64) {
            operation->setOperand(0, hidden(builder, operation->getOperand(0)));
        }
    }
}

} // namespace accel::cc
