#include "checks/references.hpp"
#include "passes/passes.hpp"

namespace accel::cc {

void drop_constructors(llvm::Module& module) {
    if (llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors")) {
        for (llvm::GlobalValue* symbol : References(module).named_from(*list)) {
            auto* variable = dyn_cast<llvm::GlobalVariable>(symbol);
            if (variable != nullptr && !variable->isConstant() &&
                variable->getAddressSpace() != shared_address_space) {
                variable->addAttribute(constructed_attribute);
            }
        }
        list->eraseFromParent();
    }
    if (llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_dtors")) {
        list->eraseFromParent();
    }
}

} // namespace accel::cc
