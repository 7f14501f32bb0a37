#include "targets/target.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/TargetSelect.h>

namespace accel::cc {
namespace {

class LatePassRunner final : public llvm::FunctionPass {
public:
    explicit LatePassRunner(LatePass late) : FunctionPass(identity), late_(late) {}

    bool runOnFunction(llvm::Function& function) override {
        late_.run(function);
        return true;
    }

private:
    static inline char identity = 0;
    LatePass late_;
};

/// LLVM has no other way to add to a target's list of passes.
class CodePasses final : public llvm::legacy::PassManager {
public:
    explicit CodePasses(LatePass late) : has_late_pass(late.run == nullptr), late_(late) {}

    void add(llvm::Pass* pass) override {
        const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
        if (!has_late_pass && info != nullptr && info->getPassArgument() == late_.before) {
            PassManager::add(new LatePassRunner(late_));
            has_late_pass = true;
        }
        PassManager::add(pass);
    }

    bool has_late_pass;

private:
    LatePass late_;
};

} // namespace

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
                          llvm::CodeGenFileType type, LatePass late) {
    llvm::SmallString<0> code;
    {
        // The passes write the last of the code when they are destroyed.
        llvm::raw_svector_ostream stream(code);
        CodePasses passes(late);
        passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
        if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) {
            refuse("LLVM cannot write code for {0}", machine.getTargetTriple().str());
        }
        if (!passes.has_late_pass) {
            refuse("LLVM {0} has no pass {1}, which accel needs", LLVM_VERSION_STRING, late.before);
        }
        passes.run(module);
    }
    return code.str().str();
}

} // namespace accel::cc
