// The kernels of a file, for a caller that learns of them at run time: by name, with no C++ type.
#pragma once

#include <accel/detail/manifest.hpp>
#include <accel/module.hpp>

namespace accel::detail {

/// It lasts until exit.
struct ListedKernel {
    const KernelRecord* record;
    /// "physics::step<float>". The record has the name as ACCEL_KERNEL spells it.
    std::string_view name;
    std::span<const ParameterManifest> parameters;
};

struct Listing {
    std::span<const ListedKernel> kernels;
    /// The records of the file's ACCEL_GLOBALs.
    std::span<const KernelRecord* const> globals;
};

/// The file must have a bundle.
Result<Listing> list_kernels(const KernelFile& file);

/// Calls `take` for each kernel with that whole name; else for each that ACCEL_KERNEL spells so;
/// else for each that has it without namespaces or template arguments. It fails if there is none.
Result<> find_kernels(std::span<const ListedKernel> kernels, std::string_view name,
                      const Callable<void(const ListedKernel&)>& take);

/// "scale<float>(accel::Span<float> x, float factor)".
std::string signature_of(const ListedKernel& kernel);

Result<Module> module_of(const Device& device, const KernelFile& file);

} // namespace accel::detail
