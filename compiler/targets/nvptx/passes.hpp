// accel's passes for NVIDIA. tests/compiler/ir/ shows what each does.
#pragma once

#include "passes/passes.hpp"

namespace accel::cc {

/// Lets the optimiser move and merge the reads of the launch's header.
void declare_header_constant(llvm::Module& module);
/// An entry reads the header from its parameter. If it calls a function that reads the header too,
/// it leaves a copy in shared memory, or inlines that function when its arrays leave no room.
void provide_header(llvm::Module& module, const std::vector<Kernel>& kernels);

/// The shared memory that a kernel can have without asking for it at launch.
inline constexpr u64 max_static_shared_bytes = 48 << 10;
u64 static_shared_bytes(llvm::Function& entry);

/// LLVM copies and fills an aligned struct 8 bytes at a time. This makes it 16.
void copy_in_vectors(llvm::Module& module);

/// LLVM turns the load and the store of a large value into a forward loop over bytes, which is
/// wrong where the two overlap. This keeps them apart.
void separate_wide_copies(llvm::Module& module);

/// With any more debug information than `.loc` and `.file`, PTX asks ptxas not to optimise.
void keep_only_line_directives(llvm::Module& module);

/// PTX names a variable only after declaring it, and LLVM declares none ahead. So where initial
/// values form a cycle, this makes one of them name a declaration with a symbol of its own.
void break_data_cycles(llvm::Module& module);
/// In the PTX of that module, makes each such declaration one of the variable that it stands for.
std::string join_declarations(StringRef ptx);

} // namespace accel::cc
