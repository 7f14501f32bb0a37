// accel's passes for every GPU. Each is in the file of its subject, and tests/compiler/ir/ shows
// what it does. targets/ has those for one vendor.
#pragma once

#include "link/kernels.hpp"

#include <llvm/Target/TargetMachine.h>

namespace accel::cc {

/// Runs a pipeline of LLVM's own passes, written as for `opt -passes`.
void run_pipeline(llvm::Module& module, llvm::TargetMachine& machine, StringRef pipeline);
void run_pipeline(llvm::Function& function, llvm::TargetMachine& machine, StringRef pipeline);

/// The first half of -O3, which inlines and simplifies. It leaves loops and branches as they were
/// written, where the passes of variants/ could not follow a change.
void simplify(llvm::Module& module, llvm::TargetMachine& machine);

/// Gives each call of accel::shared its own array. It has to come before any inlining.
void allocate_shared_arrays(llvm::Module& module);
llvm::GlobalVariable& add_shared_array(llvm::Module& module, llvm::Type* type,
                                       llvm::Align alignment);

/// Answers whether an address in a shared array is shared, and how it is aligned, which LLVM cannot
/// tell through a generic pointer. Returns whether it changed anything.
bool fold_shared_address_tests(llvm::Function& function);

/// Gives `__shared__`, `__constant__` and `__launch_bounds__` their meaning. The first needs the
/// debug information, and also has to come before any inlining.
void apply_shared_qualifiers(llvm::Module& module);
void apply_constant_qualifiers(llvm::Module& module);
void apply_launch_bounds(llvm::Module& module, std::vector<Kernel>& kernels);

/// Gives the variable of each ACCEL_GLOBAL the symbol by which core finds it.
void export_globals(llvm::Module& module, const std::vector<Kernel>& kernels);
bool is_exported(const llvm::GlobalValue& symbol);

/// For FAST_MATH. The first comes before the device library is linked. The second, which takes
/// square roots too, comes after inlining.
void call_fast_functions(llvm::Module& module);
void approximate_divisions(llvm::Module& module);

/// Turns what a code generator lacks, or would only approximate, into calls of the device library:
/// math intrinsics, `frem`, and conversions between floats and wide integers. Returns whether it
/// changed anything.
bool call_library(llvm::Module& module);
/// "sin" for the C function of that name and for LLVM's intrinsic, and else nothing.
StringRef math_function_of(const llvm::Function& function);

/// Removes the global constructors that the optimiser could not evaluate, and gives this attribute
/// to each variable that they may have written.
void drop_constructors(llvm::Module& module);
inline constexpr const char* constructed_attribute = "accel-constructed";

/// Where an entry copies a part of its arguments only to read the copy, it reads the arguments.
void read_tables_in_place(llvm::Function& entry);

/// Fuses each multiplication that may be fused with the additions that use it, and forbids any
/// later fusing. Every form of a kernel then rounds alike.
void fuse_multiply_adds(llvm::Module& module);

/// Notes in each kernel's `code.uses` the services that it can reach.
void find_services(llvm::Module& module, std::vector<Kernel>& kernels);
/// A further flag in those: the kernel calls through a pointer. It never reaches a manifest.
inline constexpr u32 calls_indirectly = 1U << 31;

} // namespace accel::cc
