// The steps that make a kernel's variants for the CPU, in their order. docs/cpu.md describes them.
#pragma once

#include "link/kernels.hpp"
#include "targets/cpu/admission.hpp"

#include <llvm/Target/TargetMachine.h>

namespace accel::cc {

/// Inlines into the entries all that returns, and simplifies them. The optimiser is told nothing of
/// a variable that can change, since the host's form of another kernel may change it.
void simplify_for_cpu(llvm::Module& module, llvm::ArrayRef<Kernel> kernels,
                      llvm::TargetMachine& machine);

/// A function that runs a block, for the launches that meet the condition.
struct BlockFunction {
    /// Null if the kernel is too large.
    llvm::Function* function = nullptr;
    Condition condition;
    std::vector<CheckManifest> checks;
};

/// Removes the checks that a launch can prove, and splits the entry, which is then of no more use.
BlockFunction split_entry(llvm::Function& entry, llvm::TargetMachine& machine, bool is_audited);

/// Ends each loop where the rest of its turns would do nothing. Returns whether it found one.
bool drop_idle_turns(llvm::Function& function);

/// A set of processors that a variant is compiled for.
struct VectorUnit {
    const char* name;
    u32 bits;
    const char* features;
};

/// Optimises the function for each unit that gains, widest first.
std::vector<std::pair<VectorUnit, llvm::Function*>> vectorise(llvm::Function& function,
                                                              llvm::TargetMachine& machine);

} // namespace accel::cc
