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

/// When both operands have many equal leading bits, the instruction selector divides them as
/// floats. That is wrong for unsigned ones whose bits are set, for the least signed value over -1,
/// and near 24 bits. LLVM 19 also mistakes a 128-bit dividend for 0 if it knows that its upper half
/// is all ones. An empty asm, which costs no instruction, keeps that knowledge from it.
void hide_division_operands(llvm::Module& module);

/// From LLVM 21, the structuriser moves a branch's result out of that branch if it costs nothing,
/// as a truncation does. Where more than two paths meet, as after a switch, some then get garbage.
/// A freeze, which is no instruction, keeps the result in place. Run it just before the
/// structuriser.
void pin_branch_results(llvm::Function& function);

} // namespace accel::cc
