#include "passes/markers.hpp"
#include "passes/passes.hpp"

#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

struct Product {
    llvm::Instruction* multiplication = nullptr;
    bool is_negated = false;
};

Product product_in(llvm::Value* value) {
    namespace match = llvm::PatternMatch;
    llvm::Value* inner = value;
    const bool is_negated = match::match(value, match::m_FNeg(match::m_Value(inner)));
    auto* multiplication = dyn_cast<llvm::Instruction>(inner);
    if (multiplication == nullptr || multiplication->getOpcode() != llvm::Instruction::FMul ||
        !multiplication->hasAllowContract()) {
        return {};
    }
    return {multiplication, is_negated};
}

void fuse(llvm::BinaryOperator& sum) {
    const std::array products{product_in(sum.getOperand(0)), product_in(sum.getOperand(1))};
    const auto uses = [](const Product& product) {
        return product.multiplication != nullptr ? product.multiplication->getNumUses() : ~0U;
    };
    // The product with fewer uses is the likelier to vanish.
    const unsigned side = uses(products[1]) < uses(products[0]) ? 1 : 0;
    const auto [multiplication, is_negated] = products.at(side);
    if (multiplication == nullptr) {
        return;
    }
    llvm::IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    const bool subtracts = sum.getOpcode() == llvm::Instruction::FSub;
    llvm::Value* factor = multiplication->getOperand(0);
    llvm::Value* addend = sum.getOperand(1 - side);
    if (is_negated != (subtracts && side == 1)) {
        factor = builder.CreateFNeg(factor);
    }
    if (subtracts && side == 0) {
        addend = builder.CreateFNeg(addend);
    }
    replace(sum, builder.CreateIntrinsic(llvm::Intrinsic::fma, {sum.getType()},
                                         {factor, multiplication->getOperand(1), addend}));
}

} // namespace

void fuse_multiply_adds(llvm::Module& module) {
    for (llvm::BinaryOperator* operation : instructions_of<llvm::BinaryOperator>(module)) {
        const unsigned code = operation->getOpcode();
        if ((code == llvm::Instruction::FAdd || code == llvm::Instruction::FSub) &&
            operation->hasAllowContract()) {
            fuse(*operation);
        }
    }
    for (const StringRef marker : {markers::unfused32, markers::unfused64}) {
        for (llvm::CallBase* call : calls_of(module.getFunction(marker))) {
            replace(*call, call->getArgOperand(0));
        }
    }
    for (llvm::Instruction* instruction : instructions_of(module)) {
        if (isa<llvm::FPMathOperator>(instruction)) {
            instruction->setHasAllowContract(false);
            instruction->setHasAllowReassoc(false);
        }
    }
    // Before LLVM 22, this lets the code generator fuse whatever the instructions say.
    for (llvm::Function& function : module) {
        function.removeFnAttr("unsafe-fp-math");
    }
}

} // namespace accel::cc
