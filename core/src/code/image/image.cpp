// Recognises a file's format and hands it to that format's parser.
#include "code/image/image.hpp"

#include "base/errors.hpp"

#include "code/image/elf.hpp"
#include "code/image/formats.hpp"

#include <algorithm>
#include <new>

namespace accel::detail {
namespace image {

Bytes read_containers(Bytes bytes, Collection& found) {
    for (;;) {
        bytes = bytes.subspan(std::min(as_text(bytes).find_first_not_of('\0'), bytes.size()));
        const auto text = as_text(bytes);
        found.begin_unit();
        if (text.starts_with(fatbin_magic)) {
            bytes = bytes.subspan(read_fatbin(bytes, found));
        } else if (text.starts_with(bundle_magic)) {
            bytes = bytes.subspan(read_bundle(bytes, found));
        } else if (text.starts_with(compressed_bundle_magic)) {
            bytes = bytes.subspan(read_compressed_bundle(bytes, found));
        } else {
            return bytes;
        }
    }
}

void read_elf(Bytes file, Collection& found) {
    const auto machine = elf_header(file).e_machine;
    found.begin_unit();
    if (machine == EM_CUDA) {
        found.add(parse_cubin(file));
    } else if (machine == EM_AMDGPU) {
        found.add(parse_code_object(file));
    } else {
        read_host_file(file, found);
    }
}

} // namespace image

namespace {

using namespace image;

void read_any(Bytes file, Collection& found) {
    const auto text = as_text(file);
    if (text.starts_with(fatbin_magic)) {
        if (!read_containers(file, found).empty()) {
            damaged("other data follows the end of the fatbin");
        }
    } else if (text.starts_with(bundle_magic) || text.starts_with(compressed_bundle_magic)) {
        read_containers(file, found);
    } else if (text.starts_with(elf_magic)) {
        read_elf(file, found);
    } else if (text.starts_with(archive_magic)) {
        read_archive(file, found);
    } else if (text.starts_with(thin_archive_magic)) {
        reject("this is a thin archive, which only names its objects; give one of those instead");
    } else if (text.starts_with(bitcode_magic)) {
        reject("this is LLVM bitcode; compile it to PTX or to an AMD code object first");
    } else {
        found.add(parse_ptx(file));
    }
}

std::vector<Image> parse_any(Bytes file, std::string_view architecture) {
    if (file.empty()) {
        reject("the image is empty; check that its build succeeded");
    }
    if (file.size() > max_image_bytes) {
        reject("the image is larger than the limit of {}; split it into several",
               size_text(max_image_bytes));
    }
    Collection found{.architecture = architecture, .why_empty = only_host_code};
    read_any(file, found);
    if (found.images.empty()) {
        reject("{}", found.why_empty);
    }
    return std::move(found.images);
}

/// Turns what the parsers throw into a Result.
template <class Parse>
auto caught(Bytes file, Parse parse) -> Result<decltype(parse())> {
    try {
        return parse();
    } catch (const Exception& exception) {
        return exception.error();
    } catch (const std::bad_alloc&) {
        return fail(ErrorKind::out_of_memory, "out of host memory while reading an image of {}",
                    size_text(file.size()));
    }
}

} // namespace

Result<std::vector<Image>> parse_images(std::span<const std::byte> file,
                                        std::string_view architecture) {
    return caught(file, [&] { return parse_any(file, architecture); });
}

Result<std::span<const std::byte>> find_section(std::span<const std::byte> file,
                                                std::string_view name) {
    return caught(file, [&] { return section_named(file, name); });
}

const char* to_string(ImageFormat format) noexcept {
    switch (format) {
    case ImageFormat::ptx:
        return "PTX";
    case ImageFormat::cubin:
        return "cubin";
    case ImageFormat::code_object:
        return "code object";
    }
    return "image";
}

std::string describe(ImageFormat format, std::string_view target) {
    return to_text("{} {}", target, to_string(format));
}

} // namespace accel::detail
