// Recognises a file's format and hands it to that format's parser.
#include "code/image/image.hpp"

#include "base/errors.hpp"

#include "code/image/elf.hpp"
#include "code/image/formats.hpp"

#include <new>

namespace accel::detail {
namespace {

using namespace image;

Image parse_elf(Bytes file) {
    const auto machine = elf_header(file).e_machine;
    if (machine == EM_CUDA) {
        return parse_cubin(file);
    }
    if (machine == EM_AMDGPU) {
        return parse_code_object(file);
    }
    reject("this ELF file holds host code (machine {}), not GPU code; build it with nvcc -fatbin "
           "or hipcc --genco",
           machine);
}

std::vector<Image> parse_any(Bytes file) {
    if (file.empty()) {
        reject("the image is empty; check that its build succeeded");
    }
    if (file.size() > max_image_bytes) {
        reject("the image is larger than the limit of {}; split it into several",
               size_text(max_image_bytes));
    }
    const auto text = as_text(file);
    if (text.starts_with(fatbin_magic)) {
        return parse_fatbin(file);
    }
    if (text.starts_with(bundle_magic)) {
        return parse_bundle(file);
    }
    if (text.starts_with(compressed_bundle_magic)) {
        return parse_compressed_bundle(file);
    }
    if (text.starts_with(bitcode_magic)) {
        reject("this is LLVM bitcode; compile it to PTX or to an AMD code object first");
    }
    std::vector<Image> images;
    images.push_back(text.starts_with(elf_magic) ? parse_elf(file) : parse_ptx(file));
    return images;
}

} // namespace

Result<std::vector<Image>> parse_images(std::span<const std::byte> file) {
    try {
        return parse_any(file);
    } catch (const Exception& exception) {
        return exception.error();
    } catch (const std::bad_alloc&) {
        return fail(ErrorKind::out_of_memory, "out of host memory while reading an image of {}",
                    size_text(file.size()));
    }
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
