// Any bytes as an image. The seeds decide which parser a run explores.
#include "code/image/image.hpp"
#include "fuzz.hpp"

#include <algorithm>

namespace {

using namespace accel;
using namespace accel::detail;
using fuzz::require;

void check_names(const Image& image) {
    std::vector<std::string_view> symbols;
    symbols.reserve(image.kernels.size());
    for (const auto& kernel : image.kernels) {
        symbols.emplace_back(kernel.symbol);
    }
    if (!symbols.empty()) {
        const auto found = find_symbol(symbols, plain_name(symbols.back()), "kernel");
        require(found || found.error().message().find("ambiguous") != std::string::npos,
                "a kernel's plain name is known");
    }
}

void check_driver_input(const Image& image) {
    if (image.format == ImageFormat::ptx) {
        const auto end = std::find_if(image.bytes.begin(), image.bytes.end(), [](std::byte byte) {
            return byte == std::byte{0} || byte == std::byte{'\r'} || byte > std::byte{'~'};
        });
        require(end == image.bytes.end() - 1 && *end == std::byte{0}, "PTX is ASCII with one NUL");
    }
    const auto again = parse_images(image.bytes);
    require(again && again.value().size() == 1, "the driver is given one whole image");
    const auto& same = again.value().front();
    require(same.target == image.target && same.kernels.size() == image.kernels.size(),
            "the driver is given the image that was described");
}

} // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto images = parse_images(std::as_bytes(std::span(data, size)));
    if (!images) {
        require(images.error().kind() == ErrorKind::invalid_image, "damage is invalid_image");
        return 0;
    }
    require(!images.value().empty(), "a file holds an image");
    for (const auto& image : images.value()) {
        require(fit(image.format, image.target, "sm_90") == 0 ||
                    fit(image.format, image.target, "gfx90a:xnack-") == 0,
                "no image fits both vendors");
        check_names(image);
        check_driver_input(image);
    }
    return 0;
}
