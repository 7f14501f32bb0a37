// Writing each region of a plan as a loop over the threads.
//
// The loop leaves its results only in memory, which lets it vectorise. Where the plan is
// convergent, a second copy of the region follows that has only the uniform instructions. It runs
// once, and finds the next cut and the uniform values there.
#include "targets/cpu/region_copy.hpp"
#include "targets/cpu/whole_turns.hpp"

#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace accel::cc {
namespace {

/// SplitRelease has a bit for each cut.
constexpr std::size_t max_cuts = 64;
/// A block may be in several regions.
constexpr std::size_t max_region_instructions = 8000;
/// The function does not check its stack, on which it is nearly alone.
constexpr u64 max_frame_bytes = cpu_stack_bytes / 4 * 3;

class BlockWriter {
public:
    BlockWriter(llvm::Function& entry, const Plan& plan, bool is_flat)
        : plan_(plan), frame_(entry, plan, is_flat), end_(frame_.add_block("end")),
          shares_arrays_(plan.cuts.size() == 1 &&
                         std::ranges::any_of(instructions_of(entry), is_private_array)) {
        llvm::IRBuilder<>(end_).CreateRetVoid();
        starts_.push_back(frame_.start);
        while (starts_.size() < plan.cuts.size()) {
            starts_.push_back(frame_.add_block("cut"));
        }
    }

    llvm::Function* write() {
        if (plan_.is_convergent) {
            for (unsigned cut = 0; cut < plan_.cuts.size(); ++cut) {
                write_convergent(cut);
            }
        } else {
            write_rounds();
        }
        llvm::removeUnreachableBlocks(*frame_.function);
        if (frame_.bytes() > max_frame_bytes) {
            frame_.function->eraseFromParent();
            return nullptr;
        }
        return frame_.function;
    }

private:
    void write_convergent(unsigned position) {
        const Cut& cut = plan_.cuts[position];
        llvm::IRBuilder<> builder(starts_[position]);
        if (cut.is_wave_operation()) {
            frame_.release(builder);
        }
        llvm::Value* const any = has_whole_turns(plan_, cut) ? write_turn(builder, position)
                                                             : write_loop(builder, position);
        if (cut.next.empty()) {
            builder.CreateBr(end_);
            return;
        }
        // The uniform copy takes the way of a thread that goes on, so there has to be one.
        if (cut.is_partial || cut.loses_threads) {
            llvm::BasicBlock* const some = frame_.add_block("some");
            builder.CreateCondBr(builder.CreateIsNotNull(any), some,
                                 cut.after ? starts_[*cut.after] : end_);
            builder.SetInsertPoint(some);
        }
        const ThreadPlace nobody;
        llvm::BasicBlock* const first = frame_.add_block("uniform");
        builder.CreateBr(first);
        builder.SetInsertPoint(first);
        RegionCopy(frame_, plan_, cut, nobody, builder).write([&](auto& exit, unsigned next) {
            exit.CreateBr(next != 0 ? starts_[next] : end_);
        });
        // The blocks that it skips name values that it lacks.
        drop_unreached(first);
        lower_from(first, nobody);
    }

    /// In each round, the backend says which threads can go on, and their regions run.
    void write_rounds() {
        llvm::IRBuilder<> builder(starts_[0]);
        write_loop(builder, 0);
        llvm::BasicBlock* const round = frame_.add_block("round");
        builder.CreateBr(round);
        builder.SetInsertPoint(round);
        llvm::Value* const released = frame_.release(builder);
        for (unsigned cut = 1; cut < plan_.cuts.size(); ++cut) {
            llvm::BasicBlock* const rest = frame_.add_block("rest");
            builder.CreateCondBr(
                builder.CreateIsNotNull(builder.CreateAnd(released, u64{1} << cut)), starts_[cut],
                rest);
            builder.SetInsertPoint(starts_[cut]);
            write_loop(builder, cut);
            builder.CreateBr(rest);
            builder.SetInsertPoint(rest);
        }
        builder.CreateCondBr(builder.CreateIsNotNull(released), round, end_);
    }

    /// Chooses between a loop for a whole turn and the usual one, and returns as that does.
    llvm::Value* write_turn(llvm::IRBuilder<>& builder, unsigned position) {
        llvm::Value* const is_whole = write_whole_turn_test(builder, frame_, plan_, position);
        const std::array starts{frame_.add_block("whole"), frame_.add_block("in_part")};
        builder.CreateCondBr(is_whole, starts[0], starts[1]);
        llvm::IRBuilder<> after(frame_.add_block("turned"));
        llvm::PHINode* const any = after.CreatePHI(after.getInt8Ty(), 2);
        for (llvm::BasicBlock* start : starts) {
            builder.SetInsertPoint(start);
            llvm::Value* const some = write_loop(builder, position, start == starts[0]);
            any->addIncoming(some, builder.GetInsertBlock());
            builder.CreateBr(any->getParent());
        }
        builder.SetInsertPoint(any->getParent());
        return any;
    }

    /// Returns a byte that is not 0 if some thread has reached a cut, or stayed in its loop.
    llvm::Value* write_loop(llvm::IRBuilder<>& builder, unsigned position, bool is_whole = false) {
        const auto start_loop = [&](const char* name) {
            llvm::BasicBlock* const before = builder.GetInsertBlock();
            llvm::BasicBlock* const top = frame_.add_block(name);
            builder.CreateBr(top);
            builder.SetInsertPoint(top);
            return [&builder, before](llvm::Value* first) {
                llvm::PHINode* const variable = builder.CreatePHI(first->getType(), 2);
                variable->addIncoming(first, before);
                return variable;
            };
        };
        const auto plus = [&](llvm::Value* a, llvm::Value* b) {
            return builder.CreateAdd(a, b, "", true, true);
        };
        llvm::Value* const zero = builder.getInt32(0);
        llvm::Value* const one = builder.getInt32(1);

        const auto of_rows = start_loop("row");
        llvm::PHINode* const row = of_rows(frame_.first_row);
        llvm::PHINode* const first_x = of_rows(frame_.first_thread[0]);
        llvm::PHINode* const y = of_rows(frame_.first_thread[1]);
        llvm::PHINode* const z = of_rows(frame_.first_thread[2]);
        llvm::PHINode* const any_before = of_rows(builder.getInt8(0));
        llvm::Value* const first = builder.CreateMul(row, frame_.width, "", true, true);
        const auto of_threads = start_loop("threads");
        llvm::PHINode* const x = of_threads(first_x);
        llvm::PHINode* const any = of_threads(any_before);
        const ThreadPlace thread{{x, y, z}, plus(first, x)};

        llvm::Value* const any_after =
            builder.CreateOr(any, is_whole ? write_staying_thread(builder, position, thread)
                                           : write_thread(builder, position, thread));
        llvm::BasicBlock* const latch = builder.GetInsertBlock();
        llvm::Value* const next_x = plus(x, one);
        any->addIncoming(any_after, latch);
        x->addIncoming(next_x, latch);
        llvm::BasicBlock* const row_end = frame_.add_block("next_row");
        llvm::Instruction* const again = builder.CreateCondBr(
            builder.CreateICmpULT(next_x, frame_.width), x->getParent(), row_end);
        describe_loop(*again, x->getParent());
        lower_from(x->getParent(), thread);

        builder.SetInsertPoint(row_end);
        llvm::Value* const next_row = plus(row, one);
        llvm::Value* const next_y = plus(y, one);
        llvm::Value* const wraps = builder.CreateICmpEQ(next_y, frame_.height);
        row->addIncoming(next_row, row_end);
        first_x->addIncoming(zero, row_end);
        y->addIncoming(builder.CreateSelect(wraps, zero, next_y), row_end);
        z->addIncoming(plus(z, builder.CreateZExt(wraps, z->getType())), row_end);
        any_before->addIncoming(any_after, row_end);
        llvm::BasicBlock* const done = frame_.add_block("done");
        builder.CreateCondBr(builder.CreateICmpULT(next_row, frame_.rows), row->getParent(), done);
        builder.SetInsertPoint(done);
        return any_after;
    }

    [[nodiscard]] llvm::Constant* byte_of(unsigned value) const {
        return llvm::ConstantInt::get(llvm::Type::getInt8Ty(end_->getContext()), value);
    }

    /// Returns that byte for one thread.
    llvm::Value* write_thread(llvm::IRBuilder<>& builder, unsigned position,
                              const ThreadPlace& thread) {
        const Cut& cut = plan_.cuts[position];
        llvm::Type* const byte = builder.getInt8Ty();
        const auto member = [&](std::size_t offset) {
            return frame_.record(builder, offset, byte, thread.rank);
        };
        llvm::IRBuilder<> after(frame_.add_block("next_thread"));
        llvm::PHINode* const goes_on = after.CreatePHI(byte, 2);
        llvm::PHINode* const reached = after.CreatePHI(byte, 2);
        if (cut.is_partial) {
            llvm::Value* const at = builder.CreateLoad(byte, member(offsetof(SplitThreads, call)));
            llvm::Value* const runs =
                plan_.is_convergent
                    ? at
                    : builder.CreateLoad(byte, member(offsetof(SplitThreads, released)));
            llvm::BasicBlock* const here = frame_.add_block("here");
            builder.CreateCondBr(builder.CreateICmpEQ(runs, byte_of(position)), here,
                                 after.GetInsertBlock());
            goes_on->addIncoming(byte_of(0), builder.GetInsertBlock());
            reached->addIncoming(at, builder.GetInsertBlock());
            builder.SetInsertPoint(here);
        }
        RegionCopy(frame_, plan_, cut, thread, builder).write([&](auto& exit, unsigned next) {
            hand_over_operands(exit, plan_.cuts[next], thread.rank);
            exit.CreateBr(after.GetInsertBlock());
            goes_on->addIncoming(byte_of((cut.after ? next == position : next != 0) ? 1 : 0),
                                 exit.GetInsertBlock());
            reached->addIncoming(byte_of(next), exit.GetInsertBlock());
        });
        builder.SetInsertPoint(after.GetInsertBlock());
        // One store for every way, because few processors can store a vector of bytes under a mask.
        if (!plan_.is_convergent || llvm::any_of(cut.next, [&](unsigned next) {
                return plan_.cuts[next].is_partial || plan_.cuts[next].is_wave_operation();
            })) {
            builder.CreateStore(reached, member(offsetof(SplitThreads, call)));
        }
        return goes_on;
    }

    /// The same in a whole turn, after which each thread's record is as it was.
    llvm::Value* write_staying_thread(llvm::IRBuilder<>& builder, unsigned position,
                                      const ThreadPlace& thread) {
        llvm::BasicBlock* const after = frame_.add_block("next_thread");
        RegionCopy copy(frame_, plan_, plan_.cuts[position], thread, builder);
        copy.write([&](auto& exit, unsigned /*next*/) { exit.CreateBr(after); });
        copy.close_exit();
        builder.SetInsertPoint(after);
        return byte_of(1);
    }

    void hand_over_operands(llvm::IRBuilder<>& builder, const Cut& to, llvm::Value* rank) {
        const auto write = [&](std::size_t member, llvm::Value* value) {
            builder.CreateStore(value, frame_.record(builder, member, value->getType(), rank));
        };
        if (to.is_wave_operation()) {
            write(offsetof(SplitThreads, value), to.wait->value());
            write(offsetof(SplitThreads, from), to.wait->from());
            if (to.wait->has_lanes()) {
                write(offsetof(SplitThreads, lanes), to.wait->lanes());
            }
        }
    }

    /// The blocks that were added since `first`, and that one.
    std::vector<llvm::BasicBlock*> blocks_from(llvm::BasicBlock* first) {
        std::vector<llvm::BasicBlock*> blocks;
        for (auto at = first->getIterator(); at != frame_.function->end(); ++at) {
            blocks.push_back(&*at);
        }
        return blocks;
    }

    void drop_unreached(llvm::BasicBlock* first) {
        const std::vector<llvm::BasicBlock*> blocks = blocks_from(first);
        llvm::SetVector<llvm::BasicBlock*> reached;
        reached.insert(first);
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (llvm::BasicBlock* successor : llvm::successors(reached[next])) {
                if (llvm::is_contained(blocks, successor)) {
                    reached.insert(successor);
                }
            }
        }
        for (llvm::BasicBlock* block : blocks) {
            if (!reached.contains(block)) {
                for (llvm::BasicBlock* successor : llvm::successors(block)) {
                    for (llvm::PHINode& phi : successor->phis()) {
                        phi.removeIncomingValueIf(
                            [&](unsigned at) { return phi.getIncomingBlock(at) == block; }, false);
                    }
                }
                while (!block->empty()) {
                    replace(block->back(), llvm::PoisonValue::get(block->back().getType()));
                }
                llvm::IRBuilder<>(block).CreateUnreachable();
            }
        }
    }

    /// Between two cuts, threads that touch the same memory without atomics are in a race. So LLVM
    /// need not prove the turns of the loop independent.
    void describe_loop(llvm::Instruction& again, llvm::BasicBlock* top) {
        llvm::LLVMContext& context = again.getContext();
        llvm::MDNode* const group = llvm::MDNode::getDistinct(context, {});
        for (llvm::BasicBlock* block : blocks_from(top)) {
            for (llvm::Instruction& instruction : *block) {
                if (isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isAtomic() &&
                    !shares_arrays_) {
                    instruction.setMetadata(llvm::LLVMContext::MD_access_group, group);
                }
            }
        }
        const auto property = [&](StringRef name, llvm::Metadata* value) {
            return llvm::MDNode::get(context, {llvm::MDString::get(context, name), value});
        };
        llvm::IRBuilder<> numbers(context);
        // A row is often no longer than one vector.
        llvm::MDNode* const loop = llvm::MDNode::getDistinct(
            context, {nullptr, property("llvm.loop.parallel_accesses", group),
                      property("llvm.loop.interleave.count",
                               llvm::ConstantAsMetadata::get(numbers.getInt32(1)))});
        loop->replaceOperandWith(0, loop);
        again.setMetadata(llvm::LLVMContext::MD_loop, loop);
    }

    void lower_from(llvm::BasicBlock* first, const ThreadPlace& thread) {
        std::vector<llvm::Instruction*> instructions;
        for (llvm::BasicBlock* block : blocks_from(first)) {
            llvm::append_range(instructions, llvm::make_pointer_range(*block));
        }
        for (llvm::Instruction* instruction : instructions) {
            if (auto* call = dyn_cast<llvm::CallInst>(instruction)) {
                frame_.lower(*call, thread);
            } else if (llvm::getAtomicSyncScopeID(instruction) == llvm::SyncScope::SingleThread) {
                make_plain(*instruction);
            }
        }
    }

    /// The result is in no access group, so its loop keeps the order of its turns.
    static void make_plain(llvm::Instruction& atomic) {
        if (auto* update = dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
            llvm::lowerAtomicRMWInst(update);
        } else if (auto* swap = dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
            llvm::lowerAtomicCmpXchgInst(swap);
        } else if (auto* load = dyn_cast<llvm::LoadInst>(&atomic)) {
            load->setAtomic(llvm::AtomicOrdering::NotAtomic);
        } else {
            cast<llvm::StoreInst>(atomic).setAtomic(llvm::AtomicOrdering::NotAtomic);
        }
    }

    const Plan& plan_;
    Frame frame_;
    llvm::BasicBlock* end_;
    /// The threads use one copy of their private arrays in turn.
    bool shares_arrays_;
    /// For each cut.
    std::vector<llvm::BasicBlock*> starts_;
};

} // namespace

llvm::Function* write_block_function(llvm::Function& entry, const Plan& plan, bool is_flat) {
    std::size_t instructions = 0;
    for (const Cut& cut : plan.cuts) {
        for (const llvm::BasicBlock* block : cut.region) {
            instructions += block->size();
        }
    }
    if (plan.cuts.size() > max_cuts || instructions > max_region_instructions) {
        return nullptr;
    }
    return BlockWriter(entry, plan, is_flat).write();
}

} // namespace accel::cc
