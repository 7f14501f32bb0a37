// What a file of accel_add_sources needs beyond a kernel file. accel/detail/lambda_kernel.hpp has
// the other half.
#pragma once

#include "link/frontend.hpp"
#include "link/kernels.hpp"

namespace accel::cc {

/// Names each kernel after its label or its lambda, and removes the calls that tell of those.
void name_lambdas(llvm::Module& module, std::vector<Kernel>& kernels);

/// Refuses a capture that cannot cross to a device, and lists the pointers among the others.
/// `layouts` has the kernels in the same order.
void check_captures(std::vector<Kernel>& kernels, const Layouts& layouts);

/// Undoes what clang did because it took the file for OpenMP's, before anything is linked to it.
void isolate_lambdas(llvm::Module& module);

/// Defines the constants that the module lacks, from the same file as the host sees it. clang emits
/// for a GPU only those that it has folded.
void import_constants(llvm::Module& module, const llvm::Module& host);

} // namespace accel::cc
