#include "passes/passes.hpp"

#include "support/errors.hpp"

#include <llvm/Passes/PassBuilder.h>

namespace accel::cc {
namespace {

template <class Unit>
void run_on(Unit& unit, llvm::TargetMachine& machine, StringRef pipeline) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager cycles;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder(&machine);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(cycles);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, cycles, modules);
    llvm::PassManager<Unit> passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
        refuse("cannot run {0}: {1}", pipeline, llvm::toString(std::move(error)));
    }
    passes.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

} // namespace

void run_pipeline(llvm::Module& module, llvm::TargetMachine& machine, StringRef pipeline) {
    run_on(module, machine, pipeline);
}

void run_pipeline(llvm::Function& function, llvm::TargetMachine& machine, StringRef pipeline) {
    run_on(function, machine, pipeline);
}

} // namespace accel::cc
