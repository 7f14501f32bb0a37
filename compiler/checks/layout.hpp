// The host writes a kernel's arguments and buffers, and the GPU reads them as bytes, so the two
// compilers have to lay out every such type alike.
#pragma once

#include "types/types.hpp"

namespace accel::cc {

/// Refuses a kernel if one of its parameters, or what one leads to, differs. `kernels` describes
/// those of `gpu`, in the same order.
void check_layouts(const Layouts& host, const Layouts& gpu,
                   const std::vector<KernelManifest>& kernels, const std::string& architecture);

} // namespace accel::cc
