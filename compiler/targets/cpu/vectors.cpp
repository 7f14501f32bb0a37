// Compiling the function of a block for each width of vector.
#include "passes/passes.hpp"
#include "targets/cpu/cpu.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace accel::cc {
namespace {

// backends/cpu/cpu_driver.cpp asks the processor for the same features. No multiplication is marked
// as one that may be fused, so FMA serves only std::fma.
constexpr VectorUnit avx2{"avx2", 256, "+avx2,+fma,+bmi,+bmi2,+popcnt"};
constexpr VectorUnit avx512{"avx512", 512,
#if LLVM_VERSION_MAJOR < 22
                            "+evex512,"
#endif
                            "+avx2,+fma,+bmi,+bmi2,+popcnt,+avx512f,+avx512vl,+avx512bw,+avx512dq"};

/// The entry has had -O3's simplification, so this is only what the new loops need.
constexpr StringRef before_vectors =
    "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,reassociate,"
    "loop-mssa(licm,simple-loop-unswitch<nontrivial>),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(indvars,loop-deletion),early-cse<memssa>,loop-mssa(licm),adce,simplifycfg";
constexpr StringRef vector_passes =
    "loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,vector-combine,"
    "early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

void choose_unit(llvm::Function& function, const VectorUnit& unit) {
    function.addFnAttr("target-cpu", "x86-64");
    function.addFnAttr("tune-cpu", "generic");
    // On many processors these instructions are several times slower than LLVM takes them for.
    function.addFnAttr("target-features",
                       text("{0},+prefer-no-gather,+prefer-no-scatter", unit.features));
    function.addFnAttr("prefer-vector-width", std::to_string(unit.bits));
    function.addFnAttr("min-legal-vector-width", std::to_string(unit.bits));
}

bool fills_vectors(llvm::Function& function, const VectorUnit& unit) {
    return std::ranges::any_of(instructions_of(function), [&](llvm::Instruction* instruction) {
        llvm::Type* const type = instruction->getType();
        return type->isVectorTy() && function.getDataLayout().getTypeSizeInBits(type) >= unit.bits;
    });
}

} // namespace

std::vector<std::pair<VectorUnit, llvm::Function*>> vectorise(llvm::Function& function,
                                                              llvm::TargetMachine& machine) {
    // To join strided accesses, LLVM moves them past others of the same turn. In a loop that is
    // said to be parallel it does so even if they touch the same memory.
    constexpr StringRef joins = "enable-interleaved-mem-accesses";
    llvm::cl::Option& option = *llvm::cl::getRegisteredOptions()[joins];
    option.addOccurrence(0, joins, "false");

    choose_unit(function, avx2);
    run_pipeline(function, machine, before_vectors);
    if (drop_idle_turns(function)) {
        run_pipeline(function, machine,
                     "early-cse,instcombine<no-verify-fixpoint>,loop(indvars),simplifycfg");
    }
    llvm::ValueToValueMapTy copies;
    llvm::Function* const wider = llvm::CloneFunction(&function, copies);
    std::vector<std::pair<VectorUnit, llvm::Function*>> forms;
    run_pipeline(function, machine, vector_passes);
    if (fills_vectors(function, avx2)) {
        choose_unit(*wider, avx512);
        run_pipeline(*wider, machine, vector_passes);
        forms.emplace_back(avx512, wider);
    } else {
        wider->eraseFromParent();
    }
    forms.emplace_back(avx2, &function);
    option.reset();
    return forms;
}

} // namespace accel::cc
