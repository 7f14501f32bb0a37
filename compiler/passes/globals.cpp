#include "passes/markers.hpp"
#include "passes/passes.hpp"
#include "support/errors.hpp"

#include <accel/detail/registry.hpp>

namespace accel::cc {

void export_globals(llvm::Module& module, const std::vector<Kernel>& kernels) {
    for (llvm::CallBase* call : calls_of(module.getFunction(markers::export_global))) {
        const Kernel& kernel = *std::ranges::find(kernels, call->getFunction(), &Kernel::function);
        auto& variable = *cast<llvm::GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
        const std::string symbol = text("{0}{1}", global_prefix, kernel.manifest.key);
        if (is_exported(variable) || module.getNamedValue(symbol) != nullptr) {
            refuse("an ACCEL_GLOBAL stands twice: for one variable, or on the same line of two "
                   "files of one name ({0})",
                   kernel.manifest.name);
        }
        variable.setName(symbol);
        variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
        variable.setVisibility(llvm::GlobalValue::ProtectedVisibility);
        variable.setComdat(nullptr);
        variable.setExternallyInitialized(true);
        call->eraseFromParent();
    }
}

bool is_exported(const llvm::GlobalValue& symbol) {
    return symbol.getName().starts_with(global_prefix);
}

} // namespace accel::cc
