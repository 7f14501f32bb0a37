// The kernel files that accel_add_kernels put into a program, as `accel inspect` shows them.
#pragma once

#include "code/image/manifest.hpp"
#include "text.hpp"

namespace accel::tool {

struct VariantForm {
    std::string name;
    std::uint32_t factor = 1;
    std::uint32_t registers = 0;
};

/// A kernel's code in one image, or for the CPU.
struct KernelForm {
    std::string image;
    std::string symbol = {};
    std::uint32_t uses = 0;
    /// 0 where they are not known: for PTX, and for the CPU.
    std::uint32_t registers = 0;
    std::vector<VariantForm> variants = {};
    std::vector<detail::CheckManifest> checks = {};
    /// For the CPU, why it has no variant.
    std::string obstacle = {};
};

struct KernelFile {
    detail::Manifest manifest;
    /// For each of the manifest's kernels.
    std::vector<std::vector<KernelForm>> forms;
};

/// None unless the bytes are an object, a program or a shared library with such files.
Result<std::vector<KernelFile>> find_kernel_files(std::span<const std::byte> program);

std::string kernel_file_text(const KernelFile& file);
Json kernel_file_json(const KernelFile& file);

} // namespace accel::tool
