// What accel-cc can be asked to do.
#pragma once

#include "targets/target.hpp"

namespace accel::cc {

/// What compiling a kernel file for one architecture leaves for its bundle.
struct Part {
    std::string architecture;
    std::vector<KernelManifest> kernels;
    Layouts layouts;
    /// One for each kernel. Their `uses` may have the flag calls_indirectly.
    std::vector<EntryManifest> entries;
    std::vector<ImageFile> images;
    bool has_source_lines = false;
    /// The target's sources that the kernels took definitions from.
    Strings other_sources;

    auto fields() {
        return std::tie(architecture, kernels, layouts, entries, images, has_source_lines,
                        other_sources);
    }
};

/// The same for the CPU's variants. Its lists have one item for each kernel.
struct CpuPart {
    std::vector<KernelManifest> kernels;
    Layouts layouts;
    std::vector<CpuEntryManifest> entries;
    /// The object that defines `accel_cpu_variants`, or empty if there are none.
    std::string object;
    /// Why no kernel of the file has a variant. The lists are then empty, unless the job has
    /// `lists_kernels`.
    std::string obstacle;

    auto fields() { return std::tie(kernels, layouts, entries, object, obstacle); }
};

/// Makes the variants that it can, and writes the CpuPart. No kernel is an error here, because each
/// has the form that the host's compiler builds.
void build_cpu_part(const Settings& job, llvm::LLVMContext& context);

/// Compiles, links, checks and optimises a kernel file for one architecture, and writes its Part.
void build_part(const Settings& job, llvm::LLVMContext& context, FailureReporter& reporter);

/// Compiles a file with lambdas to an object for the host, and writes its kernels' Layouts.
void build_host_object(const Settings& job, llvm::LLVMContext& context);

/// Checks the parts against the file's CPU form, and writes the bundle as an object for the host.
void build_bundle(const Settings& job, llvm::LLVMContext& context);

/// Runs one pass on IR and prints the result, for the passes' tests.
void run_one_pass(StringRef name, const std::string& processor, const std::string& path,
                  llvm::LLVMContext& context);

} // namespace accel::cc
