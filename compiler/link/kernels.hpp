// Finding a module's kernels.
#pragma once

#include "types/types.hpp"

namespace accel::cc {

struct Kernel {
    KernelManifest manifest;
    /// What the image's manifest says of it.
    EntryManifest code;
    llvm::Function* entry = nullptr;
    /// What the entry calls. It is gone once the module is simplified.
    llvm::Function* function = nullptr;
    /// Its function's name alone.
    std::string identifier;
    /// The entries of `code.variants`, in the same order.
    std::vector<llvm::Function*> variants;
    /// The size of its Pack.
    u64 argument_bytes = 0;
    /// For each thread, or 0 if the kernel sets no limit.
    u32 max_registers = 0;
    /// How many blocks of `max_threads` a compute unit should be able to hold, or 0.
    u32 min_blocks = 0;
};

/// Every form of each.
std::vector<llvm::Function*> entries_of(llvm::ArrayRef<Kernel> kernels);

/// Describes the kernels from the debug information that clang wrote, and adds their types to
/// `layouts`.
std::vector<Kernel> find_kernels(llvm::Module& module, Layouts& layouts);

/// Gives each entry the symbol of its `code`, or else its function's, so that a profiler shows that
/// function's name. Nothing may be linked afterwards, since a call of the function would then reach
/// the entry.
void name_entries(llvm::Module& module, std::vector<Kernel>& kernels);

/// PTX takes nothing else. Each other byte becomes one letter, so a mangled name stays valid.
std::string in_ascii(StringRef symbol);

/// A symbol that demangles as this one does, with `tag` as one more parameter.
std::string with_tag(StringRef symbol, StringRef tag);

} // namespace accel::cc
