// Faster forms of a kernel, each for the launches that meet a condition. docs/architecture.md
// describes them, and draft.hpp their passes.
#pragma once

#include "link/kernels.hpp"

#include <llvm/Target/TargetMachine.h>

namespace accel::cc {

/// The CMake setting ACCEL_VARIANTS.
enum class VariantMode { on, off, audit };

/// A small variant has this if it gains by having many loads under way, which takes registers.
inline constexpr StringRef many_loads_attribute = "accel-many-loads";

/// Adds the variants that gain something, and notes the fate of each check. The module has been
/// simplified, and still has its markers.
void add_variants(llvm::Module& module, std::vector<Kernel>& kernels, llvm::TargetMachine& machine,
                  VariantMode mode);

/// After the module has been optimised.
void finish_variants(const std::vector<Kernel>& kernels, llvm::TargetMachine& machine);

} // namespace accel::cc
