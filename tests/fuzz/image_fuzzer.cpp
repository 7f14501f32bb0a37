// Any bytes as an image. The seeds decide which parser a run explores.
#include "code/image/image.hpp"
#include "code/image/manifest.hpp"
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
    // An '@' would be read as the start of a unit's number.
    if (!symbols.empty() && symbols.back().find('@') == std::string_view::npos) {
        require(plain_name(symbols.back()).size() <= 8192 * symbols.back().size(),
                "a name's text is linear in its symbol");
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

void check_bundles(std::span<const std::byte> section) {
    const auto bundles = read_bundles(section);
    for (const Bundle& bundle : bundles ? bundles.value() : std::vector<Bundle>()) {
        require(bundle.images.size() == bundle.manifest.images.size(), "each image has its bytes");
        for (const auto image : bundle.images) {
            require(image.data() >= section.data() &&
                        image.data() + image.size() <= section.data() + section.size(),
                    "a bundle's images lie within its section");
        }
    }
}

} // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto file = std::as_bytes(std::span(data, size));
    if (const auto section = find_section(file, ".nv_fatbin");
        section && !section.value().empty()) {
        require(section.value().data() >= file.data() &&
                    section.value().data() + section.value().size() <= file.data() + size,
                "a section lies within its file");
    }
    if (const auto section = find_section(file, bundle_section)) {
        check_bundles(section.value());
    }
    const auto images = parse_images(file);
    if (!images) {
        require(images.error().kind() == ErrorKind::invalid_image, "damage is invalid_image");
        return 0;
    }
    require(!images.value().empty(), "a file holds an image");
    const auto for_device = parse_images(file, "sm_90");
    require(for_device && for_device.value().size() == images.value().size(),
            "a device is told of every image");
    std::size_t unit = 0;
    for (const auto& image : images.value()) {
        require(image.unit == unit || image.unit == unit + 1, "units are counted in order");
        unit = image.unit;
        require(fit(image.format, image.target, "sm_90") == 0 ||
                    fit(image.format, image.target, "gfx90a:xnack-") == 0,
                "no image fits both vendors");
        check_names(image);
        check_driver_input(image);
    }
    return 0;
}
