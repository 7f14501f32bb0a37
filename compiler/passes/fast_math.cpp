#include "passes/passes.hpp"

#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

/// device-lib/src/gpu/fast_math.cpp has a form of each.
constexpr std::array<StringRef, 9> approximated_functions{
    "expf", "exp2f", "exp10f", "logf", "log2f", "log10f", "sinf", "cosf", "sincosf"};

/// `name` is rcp, sqrt or rsqrt.
llvm::Value* approximation(llvm::IRBuilder<>& builder, StringRef name, llvm::Value* operand) {
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    const std::string intrinsic = llvm::Triple(module.getTargetTriple()).isNVPTX()
                                      ? text("llvm.nvvm.{0}.approx.ftz.f", name)
                                      : text("llvm.amdgcn.{0}.f32", name == "rsqrt" ? "rsq" : name);
    llvm::Type* const type = operand->getType();
    return builder.CreateCall(module.getOrInsertFunction(intrinsic, type, type), operand);
}

} // namespace

void call_fast_functions(llvm::Module& module) {
    for (const StringRef name : approximated_functions) {
        if (llvm::Function* precise = module.getFunction(name);
            precise != nullptr && precise->isDeclaration()) {
            precise->replaceAllUsesWith(
                module.getOrInsertFunction(text("accel_fast_{0}", name), precise->getFunctionType())
                    .getCallee());
            precise->eraseFromParent();
        }
    }
}

void approximate_divisions(llvm::Module& module) {
    namespace match = llvm::PatternMatch;
    for (llvm::BinaryOperator* division : instructions_of<llvm::BinaryOperator>(module)) {
        if (division->getOpcode() != llvm::Instruction::FDiv || !division->getType()->isFloatTy()) {
            continue;
        }
        llvm::IRBuilder<> builder(division);
        builder.setFastMathFlags(division->getFastMathFlags());
        llvm::Value* const divisor = division->getOperand(1);
        llvm::Value* square = nullptr;
        llvm::Value* const inverse =
            isa<llvm::Constant>(divisor)
                ? builder.CreateFDiv(llvm::ConstantFP::get(divisor->getType(), 1), divisor)
            : match::match(divisor, match::m_Sqrt(match::m_Value(square)))
                ? approximation(builder, "rsqrt", square)
                : approximation(builder, "rcp", divisor);
        llvm::Value* const dividend = division->getOperand(0);
        replace(*division, match::match(dividend, match::m_FPOne())
                               ? inverse
                               : builder.CreateFMul(dividend, inverse));
    }
    for (llvm::IntrinsicInst* root : instructions_of<llvm::IntrinsicInst>(module)) {
        if (root->getIntrinsicID() == llvm::Intrinsic::sqrt && root->getType()->isFloatTy()) {
            llvm::IRBuilder<> builder(root);
            replace(*root, approximation(builder, "sqrt", root->getArgOperand(0)));
        }
    }
}

} // namespace accel::cc
