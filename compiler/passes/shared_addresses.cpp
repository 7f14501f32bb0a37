#include "passes/passes.hpp"
#include "variants/accesses.hpp"

#include <llvm/IR/PatternMatch.h>

namespace accel::cc {
namespace {

const llvm::GlobalVariable* shared_array_of(const Address& address) {
    const auto* array = dyn_cast<llvm::GlobalVariable>(address.base);
    return array != nullptr && array->getAddressSpace() == shared_address_space ? array : nullptr;
}

/// The instruction's constant value, or null.
llvm::Constant* known_answer(llvm::Instruction& test) {
    namespace match = llvm::PatternMatch;
    const llvm::DataLayout& layout = test.getDataLayout();
    if (const auto* call = dyn_cast<llvm::CallInst>(&test);
        call != nullptr && call->getCalledOperand()->getName() == "llvm.nvvm.isspacep.shared") {
        return shared_array_of(Address(call->getArgOperand(0), layout)) != nullptr
                   ? llvm::ConstantInt::getTrue(test.getContext())
                   : nullptr;
    }
    llvm::Value* pointer = nullptr;
    u64 mask = 0;
    if (!match::match(&test, match::m_And(match::m_PtrToInt(match::m_Value(pointer)),
                                          match::m_ConstantInt(mask)))) {
        return nullptr;
    }
    const Address address(pointer, layout);
    const llvm::GlobalVariable* const array = shared_array_of(address);
    llvm::Align alignment = array != nullptr ? array->getAlign().valueOrOne() : llvm::Align();
    for (const auto& [index, stride] : address.terms) {
        alignment = llvm::commonAlignment(alignment, static_cast<u64>(stride));
    }
    return mask < alignment.value()
               ? llvm::ConstantInt::get(test.getType(), static_cast<u64>(address.constant) & mask)
               : nullptr;
}

} // namespace

bool fold_shared_address_tests(llvm::Function& function) {
    bool has_changed = false;
    for (llvm::Instruction* instruction : instructions_of(function)) {
        if (llvm::Constant* answer = known_answer(*instruction)) {
            replace(*instruction, answer);
            has_changed = true;
        }
    }
    return has_changed;
}

} // namespace accel::cc
