#include "variants/draft.hpp"
#include "variants/loop_analyses.hpp"
#include "variants/sources.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace accel::cc {
namespace {

/// Whether one of the loop's accesses is at an address that another has read.
bool has_indirect_access(const std::vector<llvm::Instruction*>& body) {
    std::vector<llvm::Value*> loads;
    llvm::copy_if(body, std::back_inserter(loads), llvm::IsaPred<llvm::LoadInst>);
    const auto loaded = dependents_of(loads);
    return std::ranges::any_of(body, [&](llvm::Instruction* each) {
        return std::ranges::any_of(accesses_of(*each), [&](const Access& access) {
            return loaded.contains(access.pointer->get());
        });
    });
}

std::vector<llvm::Loop*> loops_to_unroll(LoopAnalyses& analyses) {
    constexpr std::size_t max_instructions = 60;
    // LLVM unrolls such a loop whole by itself.
    constexpr unsigned few_turns = 16;
    std::vector<llvm::Loop*> found;
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
        const std::vector<llvm::Instruction*> body = instructions_in(*loop);
        const unsigned turns = analyses.evolution.getSmallConstantMaxTripCount(loop);
        if (loop->isInnermost() && body.size() <= max_instructions &&
            (turns == 0 || turns > few_turns) &&
            llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified &&
            std::ranges::any_of(body, llvm::IsaPred<llvm::LoadInst>) &&
            std::ranges::none_of(
                body, [](auto* each) { return is_collective(each) || Check::of(each); })) {
            found.push_back(loop);
        }
    }
    return found;
}

} // namespace

bool has_loop_to_unroll(llvm::Function& entry) {
    LoopAnalyses analyses(entry);
    return !loops_to_unroll(analyses).empty();
}

bool mark_loops_to_unroll(llvm::Function& entry) {
    constexpr unsigned factor = 8;
    constexpr unsigned factor_without_rest = 16;
    bool has_many_loads = false;
    LoopAnalyses analyses(entry);
    for (llvm::Loop* loop : loops_to_unroll(analyses)) {
        const bool leaves_no_rest =
            analyses.evolution.getSmallConstantTripMultiple(loop) % factor_without_rest == 0;
        has_many_loads |= leaves_no_rest || has_indirect_access(instructions_in(*loop));
        llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count",
                                      leaves_no_rest ? factor_without_rest : factor);
    }
    return has_many_loads;
}

} // namespace accel::cc
