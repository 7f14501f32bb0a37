// accel's passes for AMD. tests/compiler/ir/ shows what each does.
#pragma once

#include "passes/passes.hpp"

namespace accel::cc {

/// Where a release writes a cache back, LLVM can leave out the wait for that, and the flag may then
/// overtake its data. This makes each release a fence, with a wait that LLVM cannot drop.
void wait_after_releases(llvm::Module& module, StringRef processor);

/// clang 22 promises that an atomic never meets fine-grained or remote memory, where the hardware's
/// operations can be lost. Managed and pinned buffers are such memory, so this takes that back.
void allow_atomics_on_any_memory(llvm::Module& module);

} // namespace accel::cc
