// What a value of an entry is computed from.
#pragma once

#include "support/llvm.hpp"

namespace accel::cc {

/// It remembers its answers, so the function must not lose a value meanwhile.
class Sources {
public:
    /// Whether it comes from the arguments and the launch's size alone, through no loop.
    bool is_launch_wide(llvm::Value* value);
    /// Whether it comes from memory other than the arguments, or from a call.
    static bool depends_on_data(llvm::Value* value);

private:
    llvm::DenseMap<llvm::Value*, bool> launch_wide_;
};

/// The instructions that use one of `roots`, directly or not, and the roots themselves.
llvm::DenseSet<llvm::Value*> dependents_of(llvm::ArrayRef<llvm::Value*> roots);

} // namespace accel::cc
