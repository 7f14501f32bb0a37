// Clang's offload bundle, which hipcc writes: a table of named entries, compressed whole or not.
#include "code/image/decompress.hpp"
#include "code/image/formats.hpp"

namespace accel::detail::image {
namespace {

/// The entry's name follows it: "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
struct BundleEntry {
    std::uint64_t offset;
    std::uint64_t size;
    std::uint64_t name_size;
};

struct Packed {
    Bytes bytes;
    std::uint64_t unpacked_size;
};

/// The header is a magic number, a version, a method, sizes that differ by version, and a hash.
Packed packed_part(Bytes file) {
    constexpr std::string_view what = "the compressed bundle";
    const auto part = [&](std::uint64_t header_size, std::uint64_t file_size) {
        const auto whole = slice(file, 0, file_size, what);
        slice(whole, 0, header_size, what);
        return whole.subspan(header_size);
    };
    switch (const auto version = read<std::uint16_t>(file, 4, what)) {
    case 1:
        return {part(20, file.size()), read<std::uint32_t>(file, 8, what)};
    case 2:
        return {part(24, read<std::uint32_t>(file, 8, what)), read<std::uint32_t>(file, 12, what)};
    case 3:
        return {part(32, read<std::uint64_t>(file, 8, what)), read<std::uint64_t>(file, 16, what)};
    default:
        reject("the compressed bundle has version {}, and accel reads 1 to 3; build it without "
               "--offload-compress",
               version);
    }
}

} // namespace

std::vector<Image> parse_bundle(Bytes file) {
    std::uint64_t at = bundle_magic.size();
    const auto count = read<std::uint64_t>(file, at, "the bundle's header");
    at += sizeof count;

    std::vector<Image> images;
    Budget budget(file.size(), "its entries overlap");
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto entry = read<BundleEntry>(file, at, "the bundle's table");
        const auto name = as_text(slice(file, at + sizeof entry, entry.name_size, "a name"));
        at += sizeof entry + name.size();

        const auto code = slice(file, entry.offset, entry.size, "an entry");
        const bool bitcode = as_text(code).starts_with(bitcode_magic);
        if (name.find("-amdgcn-") != std::string_view::npos && !bitcode) {
            budget.spend(code.size());
            append(images, parse_code_object(code), "entries");
        }
    }
    if (images.empty()) {
        reject("the bundle holds no AMD code object; build it with hipcc --genco "
               "--offload-arch=gfx..., and without -fgpu-rdc");
    }
    return images;
}

std::vector<Image> parse_compressed_bundle(Bytes file) {
    constexpr std::uint16_t method_zstd = 1;
    const auto packed = packed_part(file);
    if (read<std::uint16_t>(file, 6, "the compressed bundle") != method_zstd) {
        reject("the bundle's compression is not zstd; build it without --offload-compress");
    }
    const auto bundle = Unpacker().zstd(packed.bytes, packed.unpacked_size);
    if (!as_text(bundle).starts_with(bundle_magic)) {
        damaged("the compressed data is not an offload bundle");
    }
    return parse_bundle(bundle);
}

} // namespace accel::detail::image
