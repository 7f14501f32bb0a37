#include "code/image/manifest.hpp"

#include "base/errors.hpp"

#include <accel/detail/encoding.hpp>

namespace accel::detail {
namespace {

Error damaged_bundle() {
    return fail(ErrorKind::invalid_image, "a bundle of kernels is truncated or damaged");
}

/// Removes the bundle from the front of `bytes`.
Result<Bundle> take_bundle(std::span<const std::byte>& bytes) {
    BundleHeader header;
    if (bytes.size() < sizeof header) {
        return damaged_bundle();
    }
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.magic == header_magic && header.abi != bundle_abi) {
        return fail(
            ErrorKind::invalid_image,
            "these kernels were built by another release of accel (ABI {}, and this one has "
            "{}): build them again",
            header.abi, bundle_abi);
    }
    const u64 images_start = align_in_bundle(sizeof header + header.manifest_bytes);
    if (header.magic != header_magic || header.bytes > bytes.size() ||
        images_start > header.bytes) {
        return damaged_bundle();
    }
    Bundle bundle;
    std::string_view encoded(reinterpret_cast<const char*>(bytes.data()) + sizeof header,
                             header.manifest_bytes);
    if (!decode(encoded, bundle.manifest)) {
        return damaged_bundle();
    }
    for (const CpuEntryManifest& entry : bundle.manifest.cpu_entries) {
        if (entry.kernel >= bundle.manifest.kernels.size()) {
            return damaged_bundle();
        }
    }
    // Images never overlap, so reading them all takes no longer than reading the bundle.
    const auto code = bytes.first(header.bytes).subspan(images_start);
    u64 end = 0;
    for (const ImageManifest& image : bundle.manifest.images) {
        const bool names_kernels = std::ranges::all_of(image.entries, [&](const auto& entry) {
            return entry.kernel < bundle.manifest.kernels.size();
        });
        if (!names_kernels || image.offset < end || image.offset > code.size() ||
            image.bytes > code.size() - image.offset) {
            return damaged_bundle();
        }
        bundle.images.push_back(code.subspan(image.offset, image.bytes));
        end = image.offset + image.bytes;
    }
    bytes = bytes.subspan(header.bytes);
    return bundle;
}

} // namespace

Result<std::vector<Bundle>> read_bundles(std::span<const std::byte> section) {
    std::vector<Bundle> bundles;
    while (!section.empty()) {
        if (section.front() == std::byte{0}) {
            section = section.subspan(1);
        } else {
            ACCEL_TRY(bundles.emplace_back(), take_bundle(section));
        }
    }
    return bundles;
}

Result<Bundle> read_bundle(const std::byte* start) {
    BundleHeader header;
    std::memcpy(&header, start, sizeof header);
    std::span bytes(start, header.bytes);
    return take_bundle(bytes);
}

ImageFormat format_of(CodeKind kind) {
    return kind == CodeKind::ptx     ? ImageFormat::ptx
           : kind == CodeKind::cubin ? ImageFormat::cubin
                                     : ImageFormat::code_object;
}

} // namespace accel::detail
