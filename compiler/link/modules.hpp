// Reading bitcode, and linking what a module needs of it.
#pragma once

#include "support/llvm.hpp"

#include <memory>

namespace accel::cc {

/// Reads bitcode, or IR as text.
std::unique_ptr<llvm::Module> read_module(const std::string& path, llvm::LLVMContext& context);

/// Adds the definitions that `module` lacks and `library` has, and all that they need in turn.
void link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library);
/// The same for a file, of which it reads only those.
void link_needed(llvm::Module& module, const std::string& path);

/// The symbols that the module uses and does not define, but for LLVM's and accel-cc's own.
std::vector<llvm::GlobalValue*> undefined_symbols(llvm::Module& module);

} // namespace accel::cc
