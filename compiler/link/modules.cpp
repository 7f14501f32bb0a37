#include "link/modules.hpp"

#include "passes/markers.hpp"
#include "support/errors.hpp"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace accel::cc {
namespace {

std::unique_ptr<llvm::Module> read_with(decltype(llvm::getLazyIRFileModule)* read,
                                        const std::string& path, llvm::LLVMContext& context) {
    llvm::SMDiagnostic problem;
    auto module = read(path, problem, context, false);
    if (!module) {
        refuse("cannot read {0} with LLVM {1}: {2}", path, LLVM_VERSION_STRING,
               problem.getMessage());
    }
    return module;
}

} // namespace

std::unique_ptr<llvm::Module> read_module(const std::string& path, llvm::LLVMContext& context) {
    auto module = read_with(llvm::getLazyIRFileModule, path, context);
    if (llvm::Error error = module->materializeAll()) {
        refuse("cannot read {0}: {1}", path, llvm::toString(std::move(error)));
    }
    return module;
}

void link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library) {
    const std::string path = library->getModuleIdentifier();
    if (llvm::Error error = library->materializeMetadata()) {
        refuse("cannot read {0}: {1}", path, llvm::toString(std::move(error)));
    }
    // A library serves many processors and options, so the kernel file's are the ones that count.
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) {
        library->eraseNamedMetadata(flags);
    }
    if (const llvm::Metadata* version = module.getModuleFlag("Debug Info Version")) {
        library->addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                               const_cast<llvm::Metadata*>(version));
    }
    if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
        refuse("cannot link {0}", path);
    }
}

void link_needed(llvm::Module& module, const std::string& path) {
    link_needed(module, read_with(llvm::getLazyIRFileModule, path, module.getContext()));
}

std::vector<llvm::GlobalValue*> undefined_symbols(llvm::Module& module) {
    std::vector<llvm::GlobalValue*> found;
    for (llvm::GlobalValue& symbol : module.global_values()) {
        symbol.removeDeadConstantUsers();
        if (symbol.isDeclaration() && !symbol.use_empty() &&
            !symbol.getName().starts_with("llvm.") &&
            !llvm::is_contained(markers::all, symbol.getName())) {
            found.push_back(&symbol);
        }
    }
    return found;
}

} // namespace accel::cc
