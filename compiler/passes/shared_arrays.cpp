#include "passes/markers.hpp"
#include "passes/passes.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {

llvm::GlobalVariable& add_shared_array(llvm::Module& module, llvm::Type* type,
                                       llvm::Align alignment) {
    auto* array = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                           llvm::UndefValue::get(type), "shared_array", nullptr,
                                           llvm::GlobalValue::NotThreadLocal, shared_address_space);
    array->setAlignment(std::max(alignment, llvm::Align(16)));
    return *array;
}

void allocate_shared_arrays(llvm::Module& module) {
    llvm::Function* marker = module.getFunction(markers::shared_array);
    // The marker's callers are the instances of accel::shared, and one may serve many calls.
    for (llvm::CallBase* inner : calls_of(marker)) {
        for (llvm::CallBase* outer : calls_of(inner->getFunction())) {
            llvm::InlineFunctionInfo ignored;
            llvm::InlineFunction(*outer, ignored);
        }
    }
    for (llvm::CallBase* call : calls_of(marker)) {
        llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                                 constant_argument(*call, 0));
        llvm::GlobalVariable& array =
            add_shared_array(module, bytes, llvm::Align(constant_argument(*call, 1)));
        replace(*call, llvm::ConstantExpr::getAddrSpaceCast(&array, call->getType()));
    }
}

} // namespace accel::cc
