// Clang's offload bundle, which hipcc writes: a table of named entries, compressed whole or not.
#include "code/image/decompress.hpp"
#include "code/image/formats.hpp"

#include <algorithm>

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
/// Version 1 does not say where the bundle ends.
Packed packed_part(Bytes file) {
    constexpr std::string_view what = "the compressed bundle";
    const auto part = [&](std::uint64_t header_size, std::uint64_t file_size) {
        const auto whole = slice(file, 0, file_size, what);
        slice(whole, 0, header_size, what);
        return whole.subspan(header_size);
    };
    switch (const auto version = read<std::uint16_t>(file, 4, what)) {
    case 1:
        return {first_zstd_frame(part(20, file.size())), read<std::uint32_t>(file, 8, what)};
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

/// LLVM 22 calls the architecture "amdgcn". Later releases say "amdgpu", or "amdgpu9.42".
bool is_for_amd(std::string_view entry_name) {
    return entry_name.find("-amdgcn-") != std::string_view::npos ||
           entry_name.find("-amdgpu") != std::string_view::npos;
}

} // namespace

std::uint64_t read_bundle(Bytes bytes, Collection& found) {
    std::uint64_t at = bundle_magic.size();
    const auto count = read<std::uint64_t>(bytes, at, "the bundle's header");
    at += sizeof count;
    found.why_empty = "the bundle holds no AMD code object; build it with hipcc --genco "
                      "--offload-arch=gfx..., and without -fgpu-rdc";

    std::uint64_t end = 0;
    std::uint64_t code_bytes = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto entry = read<BundleEntry>(bytes, at, "the bundle's table");
        const auto name = as_text(slice(bytes, at + sizeof entry, entry.name_size, "a name"));
        at += sizeof entry + name.size();

        const auto code = slice(bytes, entry.offset, entry.size, "an entry");
        end = std::max(end, entry.offset + entry.size);
        if (is_for_amd(name) && !as_text(code).starts_with(bitcode_magic)) {
            code_bytes += code.size();
            if (code_bytes > end) {
                damaged("its entries overlap");
            }
            found.add(parse_code_object(code));
        }
    }
    return std::max(end, at);
}

std::uint64_t read_compressed_bundle(Bytes bytes, Collection& found) {
    constexpr std::uint16_t method_zstd = 1;
    if (read<std::uint16_t>(bytes, 6, "the compressed bundle") != method_zstd) {
        reject("the bundle's compression is not zstd; build it without --offload-compress");
    }
    const auto packed = packed_part(bytes);
    const auto bundle = found.unpacker.zstd(packed.bytes, packed.unpacked_size);
    if (!as_text(bundle).starts_with(bundle_magic)) {
        damaged("the compressed data is not an offload bundle");
    }
    read_bundle(bundle, found);
    return static_cast<std::uint64_t>(packed.bytes.data() - bytes.data()) + packed.bytes.size();
}

} // namespace accel::detail::image
