#pragma once

#include "support/llvm.hpp"

namespace accel::cc {

/// An object file for the host that holds the bundle, as `accel_bundle`, and the tables of a
/// KernelFile, as `accel_images` and `accel_records`. No compiler runs for it, so no compiler's
/// cache can keep an old one. `images` has the bytes of each of the manifest's images, whose places
/// this fills in. `records` has the symbol of each RecordGetter, or nothing for a null one.
std::string bundle_as_object(Manifest& manifest, const Strings& images, const Strings& records,
                             const llvm::Triple& host, llvm::LLVMContext& context);

} // namespace accel::cc
