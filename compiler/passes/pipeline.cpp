#include "passes/passes.hpp"

#include "support/errors.hpp"
#include "variants/calls.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace accel::cc {
namespace {

/// `make` gives the passes from a PassBuilder.
template <class Unit, class Make>
void run_on(Unit& unit, llvm::TargetMachine& machine, const Make& make) {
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
    make(builder).run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
}

template <class Unit>
void run_parsed(Unit& unit, llvm::TargetMachine& machine, StringRef pipeline) {
    run_on(unit, machine, [&](llvm::PassBuilder& builder) {
        llvm::PassManager<Unit> passes;
        if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
            refuse("cannot run {0}: {1}", pipeline, llvm::toString(std::move(error)));
        }
        return passes;
    });
}

struct SimplifyCalls : llvm::PassInfoMixin<SimplifyCalls> {
    static llvm::PreservedAnalyses run(llvm::Function& function,
                                       llvm::FunctionAnalysisManager& /*analyses*/) {
        const bool has_folded = fold_shared_address_tests(function);
        return simplify_calls(function) || has_folded
                   ? llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>()
                   : llvm::PreservedAnalyses::all();
    }
};

} // namespace

void run_pipeline(llvm::Module& module, llvm::TargetMachine& machine, StringRef pipeline) {
    run_parsed(module, machine, pipeline);
}

void run_pipeline(llvm::Function& function, llvm::TargetMachine& machine, StringRef pipeline) {
    run_parsed(function, machine, pipeline);
}

void simplify(llvm::Module& module, llvm::TargetMachine& machine) {
    // The first would turn a loop's `<` into `!=`, and the second join the accesses of two
    // branches.
    const std::array settings{std::pair("disable-lftr", "true"),
                              std::pair("sink-common-insts", "false")};
    auto& options = llvm::cl::getRegisteredOptions();
    for (const auto& [name, value] : settings) {
        options[name]->addOccurrence(0, name, value);
    }
    run_on(module, machine, [](llvm::PassBuilder& builder) {
        const llvm::OptimizationLevel level = llvm::OptimizationLevel::O3;
        builder.registerPeepholeEPCallback(
            [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
                passes.addPass(SimplifyCalls());
            });
        llvm::ModulePassManager passes;
        builder.invokePipelineStartEPCallbacks(passes, level);
        passes.addPass(
            builder.buildModuleSimplificationPipeline(level, llvm::ThinOrFullLTOPhase::None));
        return passes;
    });
    for (const auto& [name, value] : settings) {
        options[name]->reset();
    }
}

} // namespace accel::cc
