// Finding which values and branches are the same in all the threads of a block.
#include "targets/cpu/plan.hpp"

#include "variants/loop_analyses.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>

namespace accel::cc {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

Blocks blocks_leading_to(Blocks blocks) {
    for (std::size_t next = 0; next < blocks.size(); ++next) {
        llvm::BasicBlock* const block = blocks[next];
        blocks.insert(llvm::pred_begin(block), llvm::pred_end(block));
    }
    return blocks;
}

/// Makes a plan for one choice of loops, or says which of them stands in the way.
class Planner {
public:
    Planner(llvm::Function& entry, const std::vector<Wait>& waits, std::vector<SteppedLoop> loops)
        : entry_(entry), analyses_(entry), loops_(std::move(loops)) {
        add_cut({&entry.getEntryBlock()});
        for (const Wait& wait : waits) {
            add_cut({wait.call->getParent(), wait});
            plan_.is_convergent &= !wait.has_lanes();
        }
        for (SteppedLoop& loop : loops_) {
            add_cut({loop.top});
            add_cut({loop.after});
            left_by_[loop.exit] = left_by_[loop.gate] = &loop;
        }
        Blocks starts;
        for (const Cut& cut : llvm::drop_begin(plan_.cuts)) {
            starts.insert(cut.block);
        }
        const Blocks before = blocks_leading_to(starts);
        plan_.before_cut.insert(before.begin(), before.end());
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&entry)) {
            const auto position = static_cast<unsigned>(order_.size());
            order_[block] = position;
        }
        for (std::size_t known = ~std::size_t{0}; std::exchange(known, progress()) != progress();) {
            visit();
        }
    }

    /// The position of a loop that cannot run in step, or would lose by it.
    [[nodiscard]] std::optional<std::size_t> find_unfit_loop() const {
        for (std::size_t i = 0; i < loops_.size(); ++i) {
            const SteppedLoop& loop = loops_[i];
            if (!is_convergent() || parted_.contains(loop.top) || parted_.contains(loop.after) ||
                (!loop.is_strided && left_unevenly_.contains(loop.exit))) {
                return i;
            }
        }
        return {};
    }

    Plan finish() {
        plan_.is_convergent = is_convergent();
        plan_.has_stepped_loops = !loops_.empty();
        for (const SteppedLoop& loop : loops_) {
            if (loop.parts_threads) {
                Cut& top = plan_.cuts[plan_.cut_at[loop.top]];
                top.after = plan_.cut_at[loop.after];
                top.exit = loop.branch;
                top.leaves_if = loop.branch != nullptr && loop.branch->getSuccessor(0) == loop.exit;
                plan_.ways_out[loop.exit] = plan_.ways_out[loop.gate] = loop.after;
            }
        }
        find_regions();
        find_partial_cuts();
        find_crossings(entry_, plan_);
        return std::move(plan_);
    }

private:
    void add_cut(Cut cut) {
        plan_.cut_at[cut.block] = static_cast<unsigned>(plan_.cuts.size());
        plan_.cuts.push_back(std::move(cut));
    }

    [[nodiscard]] bool is_convergent() const {
        return plan_.is_convergent && std::ranges::none_of(plan_.cuts, [&](const Cut& cut) {
                   return cut.wait && parted_.contains(cut.block);
               });
    }

    [[nodiscard]] std::size_t progress() const {
        return plan_.varying.size() + plan_.joins.size() + parted_.size();
    }

    [[nodiscard]] bool varies(llvm::Instruction& instruction) const {
        if (!instruction.isTerminator() && !isa<llvm::PHINode>(instruction) &&
            !is_repeatable(instruction)) {
            return true;
        }
        return is_position_in_block(&instruction) || is_private_array(&instruction) ||
               std::ranges::any_of(instruction.operand_values(), [&](llvm::Value* operand) {
                   return plan_.varying.contains(operand);
               });
    }

    void visit() {
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&entry_)) {
            for (llvm::Instruction& instruction : *block) {
                if (parted_.contains(block) || varies(instruction)) {
                    plan_.varying.insert(&instruction);
                }
            }
            if (plan_.varying.contains(block->getTerminator()) && !plan_.joins.contains(block)) {
                follow_branch(*block);
            }
        }
    }

    void mark_phis(llvm::BasicBlock& block) {
        for (llvm::PHINode& phi : block.phis()) {
            plan_.varying.insert(&phi);
        }
    }

    /// The successors but those by which a thread only ends, or waits after its loop. The threads
    /// need not agree on the way that they take from this block.
    Blocks staying_successors(llvm::BasicBlock& block) {
        Blocks staying;
        for (llvm::BasicBlock* successor : llvm::successors(&block)) {
            if (SteppedLoop* loop = left_by_.lookup(successor)) {
                part_threads(*loop);
                if (successor == loop->exit) {
                    left_unevenly_.insert(successor);
                }
            } else if (plan_.before_cut.contains(successor)) {
                staying.insert(successor);
            }
        }
        return staying;
    }

    void part_threads(SteppedLoop& loop) {
        loop.parts_threads = true;
        for (llvm::BasicBlock* block : {loop.exit, loop.gate}) {
            for (llvm::Instruction& instruction : *block) {
                // The threads wait together afterwards, so the branch itself parts none.
                if (!instruction.isTerminator()) {
                    plan_.varying.insert(&instruction);
                }
            }
        }
        // What is uniform there is computed even if every thread skips the loop.
        for (llvm::Instruction& instruction : *loop.preheader) {
            if (!instruction.isTerminator() && !isa<llvm::PHINode>(instruction) &&
                !llvm::isSafeToSpeculativelyExecute(&instruction)) {
                plan_.varying.insert(&instruction);
            }
        }
    }

    /// Follows every way from a branch until only one is left. The order in which it does so only
    /// decides how soon that is.
    void follow_branch(llvm::BasicBlock& start) {
        Blocks passed;
        Blocks ways = staying_successors(start);
        const auto priority = [&](llvm::BasicBlock* block) {
            return std::pair(~analyses_.loops.getLoopDepth(block), order_.lookup(block));
        };
        while (ways.size() > 1) {
            llvm::BasicBlock* const block = *std::ranges::min_element(ways, {}, priority);
            ways.remove(block);
            passed.insert(block);
            for (llvm::BasicBlock* successor : staying_successors(*block)) {
                if (!passed.contains(successor)) {
                    ways.insert(successor);
                }
            }
        }
        parted_.insert(passed.begin(), passed.end());
        plan_.joins[&start] = ways.empty() ? nullptr : ways.front();
        if (!passed.empty() && !ways.empty()) {
            mark_phis(*ways.front());
        }
    }

    void find_regions() {
        Blocks returns;
        for (llvm::ReturnInst* end : instructions_of<llvm::ReturnInst>(entry_)) {
            returns.insert(end->getParent());
        }
        const Blocks before_return = blocks_leading_to(returns);
        for (Cut& cut : plan_.cuts) {
            cut.region.insert(cut.block);
            for (std::size_t next = 0; next < cut.region.size(); ++next) {
                llvm::BasicBlock* const block = cut.region[next];
                for (llvm::BasicBlock* successor : llvm::successors(block)) {
                    if (const auto found = plan_.cut_at.find(successor);
                        found != plan_.cut_at.end()) {
                        cut.next.insert(found->second);
                        continue;
                    }
                    cut.region.insert(successor);
                    cut.loses_threads |= plan_.varying.contains(block->getTerminator()) &&
                                         plan_.before_cut.contains(block) &&
                                         !plan_.before_cut.contains(successor) &&
                                         before_return.contains(successor);
                }
            }
        }
    }

    void find_partial_cuts() {
        llvm::SetVector<unsigned> after_ends;
        for (const Cut& cut : plan_.cuts) {
            if (cut.loses_threads || !plan_.is_convergent) {
                after_ends.insert(cut.next.begin(), cut.next.end());
            }
        }
        for (std::size_t next = 0; next < after_ends.size(); ++next) {
            const Cut& cut = plan_.cuts[after_ends[next]];
            after_ends.insert(cut.next.begin(), cut.next.end());
        }
        for (Cut& cut : plan_.cuts) {
            cut.is_partial = cut.after || after_ends.contains(plan_.cut_at[cut.block]);
        }
    }

    llvm::Function& entry_;
    LoopAnalyses analyses_;
    std::vector<SteppedLoop> loops_;
    Plan plan_;
    llvm::DenseMap<llvm::BasicBlock*, unsigned> order_;
    llvm::DenseMap<llvm::BasicBlock*, SteppedLoop*> left_by_;
    /// The blocks between a branch that may part the threads and the place where they meet again.
    llvm::DenseSet<llvm::BasicBlock*> parted_;
    /// The exits of the loops in which the threads may make different numbers of turns.
    llvm::DenseSet<llvm::BasicBlock*> left_unevenly_;
};

} // namespace

bool is_repeatable(llvm::Instruction& instruction) {
    if (auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
        const llvm::Value* const object = llvm::getUnderlyingObject(load->getPointerOperand());
        const auto* table = dyn_cast<llvm::GlobalVariable>(object);
        return load->isSimple() &&
               (isa<llvm::Argument>(object) || (table != nullptr && table->isConstant()));
    }
    if (const auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
        // A check that has passed gives its index.
        return Check::of(&instruction) ||
               (call->doesNotAccessMemory() && !call->getType()->isVoidTy());
    }
    return !instruction.mayReadOrWriteMemory() && !instruction.isTerminator() &&
           !isa<llvm::PHINode>(instruction);
}

Plan make_plan(llvm::Function& entry, bool may_step) {
    std::vector<Wait> waits;
    for (llvm::Instruction* instruction : instructions_of(entry)) {
        if (const auto wait = Wait::of(instruction)) {
            waits.push_back(*wait);
            instruction->getParent()->splitBasicBlock(instruction);
        }
    }
    std::vector<SteppedLoop> loops;
    if (may_step) {
        loops = prepare_stepped_loops(entry);
    }
    for (;;) {
        Planner planner(entry, waits, loops);
        const auto unfit = planner.find_unfit_loop();
        if (!unfit) {
            return planner.finish();
        }
        loops.erase(loops.begin() + static_cast<std::ptrdiff_t>(*unfit));
    }
}

} // namespace accel::cc
