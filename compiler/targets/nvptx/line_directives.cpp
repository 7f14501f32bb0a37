#include "targets/nvptx/passes.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>

namespace accel::cc {

void keep_only_line_directives(llvm::Module& module) {
    if (module.debug_compile_units().empty()) {
        return;
    }
    llvm::DebugInfoFinder finder;
    finder.processModule(module);
    // A unit's kind cannot be changed, so every function moves to a new one.
    const llvm::DICompileUnit& old = **module.debug_compile_units_begin();
    module.getNamedMetadata("llvm.dbg.cu")->clearOperands();
    llvm::DIBuilder builder(module);
    llvm::DICompileUnit* unit =
        builder.createCompileUnit(old.getSourceLanguage(), old.getFile(), old.getProducer(), true,
                                  "", 0, "", llvm::DICompileUnit::DebugDirectivesOnly);
    builder.finalize();
    for (llvm::DISubprogram* function : finder.subprograms()) {
        if (function->getUnit() != nullptr) {
            function->replaceUnit(unit);
        }
    }
}

} // namespace accel::cc
