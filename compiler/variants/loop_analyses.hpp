#pragma once

#include "support/llvm.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace accel::cc {

/// What LLVM knows of a function's loops, until its blocks change.
struct LoopAnalyses {
    explicit LoopAnalyses(llvm::Function& analysed) : function(analysed) {}

    llvm::Function& function;
    llvm::DominatorTree tree{function};
    llvm::LoopInfo loops{tree};
    llvm::TargetLibraryInfoImpl system{llvm::Triple(function.getParent()->getTargetTriple())};
    llvm::TargetLibraryInfo library{system};
    llvm::AssumptionCache assumptions{function};
    llvm::ScalarEvolution evolution{function, library, assumptions, tree, loops};
};

inline std::vector<llvm::Instruction*> instructions_in(const llvm::Loop& loop) {
    std::vector<llvm::Instruction*> found;
    for (llvm::BasicBlock* block : loop.blocks()) {
        llvm::append_range(found, llvm::make_pointer_range(*block));
    }
    return found;
}

/// Whether it is a barrier or a wave operation, or may call one.
inline bool is_collective(const llvm::Instruction* instruction) {
    const auto* call = dyn_cast<llvm::CallBase>(instruction);
    return call != nullptr && call->isConvergent();
}

} // namespace accel::cc
