#include "targets/target.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace accel::cc {

std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& triple, StringRef processor,
                                                  StringRef features) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    std::string problem;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple_named(triple), problem);
    if (target == nullptr) {
        refuse("LLVM {0} cannot compile for {1}: {2}", LLVM_VERSION_STRING, triple, problem);
    }
    return std::unique_ptr<llvm::TargetMachine>(
        target->createTargetMachine(triple_named(triple), processor, features, {},
                                    llvm::Reloc::PIC_, {}, llvm::CodeGenOptLevel::Aggressive));
}

std::string generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                          llvm::CodeGenFileType type) {
    llvm::SmallString<0> code;
    {
        // The passes write the last of the code when they are destroyed.
        llvm::raw_svector_ostream stream(code);
        llvm::legacy::PassManager passes;
        passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
        if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) {
            refuse("LLVM cannot write code for {0}", machine.getTargetTriple().str());
        }
        passes.run(module);
    }
    return code.str().str();
}

} // namespace accel::cc
