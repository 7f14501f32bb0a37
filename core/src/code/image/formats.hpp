// One parser for each format. All of them throw as reader.hpp describes.
#pragma once

#include "code/image/image.hpp"
#include "code/image/reader.hpp"

#include <string_view>
#include <vector>

namespace accel::detail::image {

inline constexpr std::string_view elf_magic = "\177ELF";
inline constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view compressed_bundle_magic = "CCOB";
inline constexpr std::string_view bitcode_magic = "BC\xc0\xde";

/// Whether a variable is one that nvcc or clang made to hold a string.
inline bool is_string_literal(std::string_view symbol) {
    return symbol.starts_with("$str") || symbol.starts_with("_$_str");
}

Image parse_ptx(Bytes file);
Image parse_cubin(Bytes file);
Image parse_code_object(Bytes file);

std::vector<Image> parse_fatbin(Bytes file);
std::vector<Image> parse_bundle(Bytes file);
std::vector<Image> parse_compressed_bundle(Bytes file);

} // namespace accel::detail::image
