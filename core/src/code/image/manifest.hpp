// Reading the bundles that accel-cc writes.
#pragma once

#include "code/image/image.hpp"

#include <accel/detail/manifest.hpp>

namespace accel::detail {

struct Bundle {
    Manifest manifest;
    /// The bytes of each of the manifest's images.
    std::vector<std::span<const std::byte>> images;
};

/// The bundles in a program's section of them. The bytes need not be trusted.
Result<std::vector<Bundle>> read_bundles(std::span<const std::byte> section);

/// A bundle of the running program.
Result<Bundle> read_bundle(const std::byte* start);

ImageFormat format_of(CodeKind kind);

} // namespace accel::detail
