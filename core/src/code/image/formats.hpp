// One parser for each format. All of them throw as reader.hpp describes.
#pragma once

#include "code/image/collection.hpp"
#include "code/image/image.hpp"
#include "code/image/reader.hpp"

#include <string_view>
#include <vector>

namespace accel::detail::image {

inline constexpr std::string_view elf_magic = "\177ELF";
inline constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view compressed_bundle_magic = "CCOB";
inline constexpr std::string_view archive_magic = "!<arch>\n";
inline constexpr std::string_view thin_archive_magic = "!<thin>\n";
inline constexpr std::string_view bitcode_magic = "BC\xc0\xde";

/// Whether a variable is one that nvcc or clang made to hold a string.
inline bool is_string_literal(std::string_view symbol) {
    return symbol.starts_with("$str") || symbol.starts_with("_$_str");
}

Image parse_ptx(Bytes file);
Image parse_cubin(Bytes file);
Image parse_code_object(Bytes file);

/// "gfx90a:xnack-" from a code object's e_flags, or nothing for a processor that is not known.
std::string amd_target_of(std::uint32_t flags);

// Each reads the container that `bytes` starts with, and returns that container's size.
std::uint64_t read_fatbin(Bytes bytes, Collection& found);
std::uint64_t read_bundle(Bytes bytes, Collection& found);
std::uint64_t read_compressed_bundle(Bytes bytes, Collection& found);

/// Reads containers that a linker has put one after another, each as a translation unit. Returns
/// what follows the last of them and its padding.
Bytes read_containers(Bytes bytes, Collection& found);

/// Reads a cubin, a code object or a host's file.
void read_elf(Bytes file, Collection& found);
void read_host_file(Bytes file, Collection& found);
void read_archive(Bytes file, Collection& found);

Bytes section_named(Bytes file, std::string_view name);

} // namespace accel::detail::image
