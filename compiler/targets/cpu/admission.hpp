// Which kernels can have a variant for the CPU. Two compilers build such a kernel, so it may hold
// only what means the same to both.
#pragma once

#include "link/host_command.hpp"

namespace accel::cc {

/// Why there is no variant, as a clause for the user, or empty.
using Obstacle = std::string;

/// What the target's compile line means for the variants.
struct HostOptions {
    explicit HostOptions(const HostCommand& host);

    /// It holds for the whole file.
    Obstacle obstacle;
    /// The options that choose a processor, and so define macros.
    Strings processor;
    /// The host's compiler may fuse a multiplication and an addition, where it sees fit.
    bool may_fuse = false;
};

/// Looks at the code as clang wrote it, to save simplifying what could never be admitted.
Obstacle find_early_obstacle(llvm::Function& entry);

/// The entry has been simplified, with all inlined that can be.
Obstacle find_obstacle(llvm::Function& entry, const HostOptions& options);

} // namespace accel::cc
