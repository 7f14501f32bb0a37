// Copying the blocks between two cuts into the function that runs a block of threads.
#pragma once

#include "targets/cpu/frame.hpp"

namespace accel::cc {

/// One copy of a region, for a thread or for what is uniform.
class RegionCopy {
public:
    /// `thread` has no rank for the uniform copy. The builder is at the end of a block that is to
    /// lead into the copy.
    RegionCopy(Frame& frame, const Plan& plan, const Cut& cut, const ThreadPlace& thread,
               llvm::IRBuilder<>& builder);

    /// `leave` finishes a block by which the copy is left: for the cut at that position, or at the
    /// thread's end, with 0. Its code may name the entry's values.
    void write(llvm::function_ref<void(llvm::IRBuilder<>&, unsigned)> leave);

    /// After write(), for the top of a loop: makes the thread stay in it.
    void close_exit();

private:
    [[nodiscard]] bool is_uniform() const { return thread_.rank == nullptr; }
    [[nodiscard]] bool has(const llvm::Instruction& instruction) const;
    /// Gives the value that an instruction before the cut had.
    llvm::Value* bring(llvm::IRBuilder<>& builder, llvm::Instruction& value);
    /// A copy of an instruction that the thread has run before. A check there has passed.
    static llvm::Instruction* passed(llvm::Instruction& instruction);
    void copy_instruction(llvm::IRBuilder<>& builder, llvm::Instruction& instruction);
    llvm::BasicBlock* exit_to(unsigned next);
    llvm::BasicBlock* target_for(llvm::BasicBlock* successor);
    void copy_branch(llvm::BasicBlock& block, llvm::IRBuilder<>& builder);
    void store_for(llvm::IRBuilder<>& builder, unsigned next);
    void remap(llvm::Instruction& instruction);
    /// Leaves a phi the ways by which this copy can reach it.
    void trim(llvm::PHINode& phi);
    void connect();
    void choose_between(llvm::Value& copy, llvm::BasicBlock& home, llvm::Value& arrival);

    Frame& frame_;
    const Plan& plan_;
    const Cut& cut_;
    const ThreadPlace& thread_;
    llvm::BasicBlock* entrance_;
    llvm::MapVector<llvm::BasicBlock*, llvm::BasicBlock*> blocks_;
    std::vector<std::pair<llvm::BasicBlock*, unsigned>> exits_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> copies_;
    llvm::MapVector<llvm::Instruction*, llvm::Value*> arrivals_;
};

} // namespace accel::cc
