// The MessagePack note in which an AMD code object describes its kernels.
#pragma once

#include "code/image/image.hpp"
#include "code/image/reader.hpp"

#include <string_view>
#include <vector>

namespace accel::detail::image {

/// Its views point into the note.
struct AmdMetadata {
    struct Kernel {
        ImageKernel signature;
        /// The symbol of the kernel's descriptor: "add.kd".
        std::string_view descriptor;
    };

    /// "amdgcn-amd-amdhsa--gfx90a:xnack-".
    std::string_view target;
    std::vector<Kernel> kernels;
};

/// Adds one note to `metadata`. A code object linked from several files has a note for each.
void read_amd_metadata(Bytes note, AmdMetadata& metadata);

} // namespace accel::detail::image
