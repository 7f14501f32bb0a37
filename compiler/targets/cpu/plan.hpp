// Where an entry is cut, so that each piece can be a loop over the threads of a block.
//
// A *cut* is a place at which all the threads are gathered before any goes on. Each barrier and
// wave operation is one. So is the top of a loop that runs *in step*: all the threads make one turn
// before any makes the next. A cut's *region* is what a thread can run from there to the next cut.
#pragma once

#include "targets/cpu/threads.hpp"

#include <llvm/ADT/MapVector.h>

namespace accel::cc {

/// A loop that may run in step. Each block here but `exit` and `gate` starts a cut.
struct SteppedLoop {
    llvm::BasicBlock* top;
    /// Where the threads go on when all have left.
    llvm::BasicBlock* after;
    /// The loop's only exit, and the block before `after`. A thread that skips the loop goes
    /// straight to the second.
    llvm::BasicBlock* exit;
    llvm::BasicBlock* gate;
    llvm::BasicBlock* preheader;
    /// The branch to `exit`, if there is only one.
    llvm::BranchInst* branch;
    /// The threads walk through one range side by side, so it pays even if some stop early.
    bool is_strided;
    /// Some threads may wait at `after` while others are in the loop.
    bool parts_threads = false;
};

/// Finds the loops that would gain, and gives them the blocks that a SteppedLoop names.
std::vector<SteppedLoop> prepare_stepped_loops(llvm::Function& entry);

struct Cut {
    /// The region's first block.
    llvm::BasicBlock* block;
    /// The first instruction there, if it is such a call.
    std::optional<Wait> wait{};
    /// The blocks of the region, and the positions of the cuts to which it leads.
    llvm::SetVector<llvm::BasicBlock*> region{};
    llvm::SetVector<unsigned> next{};
    /// The values from before the cut that are used after it, and all that they are computed anew
    /// from.
    llvm::SetVector<llvm::Instruction*> needs{};
    /// Some of the block's threads may be elsewhere, or have ended.
    bool is_partial = false;
    /// Some threads may end in the region while others go on.
    bool loses_threads = false;
    /// For the top of a loop that parts threads: the position of the cut after it.
    std::optional<unsigned> after{};
    /// For the same, if it has only one way out: that branch, and the condition that takes it.
    llvm::BranchInst* exit = nullptr;
    bool leaves_if = false;

    [[nodiscard]] bool is_wave_operation() const {
        return wait && wait->kind() != Collective::Kind::barrier;
    }
};

/// How a value gets across a cut.
enum class Crossing {
    /// It is the same in all the threads, and is kept once.
    uniform,
    computed_anew,
    /// Each thread keeps its own.
    stored,
};

struct Plan {
    /// The first is the start of the entry.
    std::vector<Cut> cuts;
    llvm::DenseMap<const llvm::BasicBlock*, unsigned> cut_at;
    /// Whether the threads that have not ended always reach the same barrier or wave operation. If
    /// not, no value counts as uniform, no loop runs in step, and the backend says what runs next.
    bool is_convergent = true;
    bool has_stepped_loops = false;

    /// The instructions that may differ between the threads that run them together.
    llvm::DenseSet<const llvm::Value*> varying;
    /// For each block whose branch may part the threads, where those that stay meet again.
    llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> joins;
    /// The blocks from which a cut can be reached.
    llvm::DenseSet<const llvm::BasicBlock*> before_cut;
    /// For the ways out of each loop that parts threads: the cut after it.
    llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> ways_out;

    llvm::MapVector<llvm::Instruction*, Crossing> crossings;
};

/// Whether an instruction gives the same value whenever it has the same operands.
bool is_repeatable(llvm::Instruction& instruction);

/// Splits the entry's blocks at the cuts, and changes nothing that it does.
Plan make_plan(llvm::Function& entry, bool may_step);

/// The last step of that: fills in each cut's needs, and the crossings.
void find_crossings(llvm::Function& entry, Plan& plan);

/// Returns the function of a CpuKernel that runs a block by the plan, or null if it would be too
/// large. In a flat launch, a block has one row, which may be short.
llvm::Function* write_block_function(llvm::Function& entry, const Plan& plan, bool is_flat);

} // namespace accel::cc
