// Running several neighbouring threads as one. coarsening.cpp decides where that pays.
#pragma once

#include "variants/draft.hpp"

namespace accel::cc {

/// The threads that follow one another along an axis.
class Neighbours {
public:
    /// Nothing unless the threads tell each other apart by their global position along the axis
    /// alone, never wait for each other, and nearly always take the same branches.
    static std::optional<Neighbours> find(llvm::Function& entry, u32 axis);

    /// Whether the value, or the instruction's effect, differs between the neighbours.
    [[nodiscard]] bool varies(llvm::Value* value) const { return varying_.contains(value); }

    /// Makes each thread do the work of `factor` neighbours. Each instruction that varies is
    /// repeated for each of them. Where they part at a branch, nothing has been written yet, and
    /// they start again one after another. `adjust` sees each repetition, with its neighbour's
    /// number.
    using Adjust =
        llvm::function_ref<void(llvm::Instruction& original, llvm::Instruction& copy, u32)>;
    void merge(u32 factor, bool is_flat, Adjust adjust);

    llvm::Function& entry;
    u32 axis;
    llvm::CallInst* position;

private:
    Neighbours(llvm::Function& function, u32 along_axis, llvm::CallInst* call);

    llvm::BasicBlock* add_one_by_one(llvm::Value* first, u32 factor, llvm::Value* extent);

    llvm::DenseSet<llvm::Value*> varying_;
};

} // namespace accel::cc
