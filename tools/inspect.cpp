// `accel inspect`: what an image holds, read without a driver.
#include "base/errors.hpp"
#include "code/image/image.hpp"
#include "commands.hpp"
#include "text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

namespace accel::tool {
namespace {

using detail::Image;
using detail::ImageFormat;
using detail::plain_name;

/// "8.5" for PTX, "5" for a code object, and empty for a cubin.
std::string version_of(const Image& image) {
    if (image.format == ImageFormat::ptx) {
        return fmt::format("{}.{}", image.version / 10, image.version % 10);
    }
    return image.format == ImageFormat::code_object ? std::to_string(image.version) : "";
}

std::string entry_text(std::string_view kind, const std::string& symbol, std::string_view detail) {
    const auto name = plain_name(symbol);
    auto text = fmt::format("  {} {}\n    {}\n", kind, printable(name), detail);
    if (name != symbol) {
        text += fmt::format("    symbol: {}\n", printable(symbol));
    }
    return text;
}

std::string kernel_text(const detail::ImageKernel& kernel) {
    auto text = kernel.parameters.empty()
                    ? "no parameters"
                    : fmt::format("parameter bytes: {}", fmt::join(kernel.parameters, ", "));
    for (const auto& [size, of] :
         {std::pair(kernel.required_block, "block"), {kernel.required_cluster, "cluster"}}) {
        if (size[0] != 0) {
            text += fmt::format("\n    required {}: {}", of, fmt::join(size, " x "));
        }
    }
    return entry_text("kernel", kernel.symbol, text);
}

std::string image_text(const Image& image, bool shows_unit) {
    const auto version = version_of(image);
    auto text = fmt::format(
        "{}{}{}{}{}{}\n", shows_unit ? fmt::format("unit {}: ", image.unit) : "",
        detail::describe(image.format, image.target), version.empty() ? "" : ", version ", version,
        image.relocatable ? ", relocatable" : "", image.debug ? ", debug" : "");
    for (const auto& kernel : image.kernels) {
        text += kernel_text(kernel);
    }
    if (image.kernels.empty()) {
        text += "  no kernels\n";
    }
    for (const auto& global : image.globals) {
        text += entry_text("global", global.symbol, fmt::format("bytes: {}", global.bytes));
    }
    return text;
}

Json required_json(const detail::RequiredSize& size) {
    return size[0] != 0 ? Json::array(std::vector(size.begin(), size.end()), std::identity())
                        : Json::null();
}

Json kernel_json(const detail::ImageKernel& kernel) {
    return Json::object({{"name", plain_name(kernel.symbol)},
                         {"symbol", kernel.symbol},
                         {"parameter_bytes", Json::array(kernel.parameters, std::identity())},
                         {"required_block", required_json(kernel.required_block)},
                         {"required_cluster", required_json(kernel.required_cluster)}});
}

Json global_json(const detail::ImageGlobal& global) {
    return Json::object(
        {{"name", plain_name(global.symbol)}, {"symbol", global.symbol}, {"bytes", global.bytes}});
}

Json image_json(const Image& image) {
    const auto version = version_of(image);
    return Json::object({{"format", to_string(image.format)},
                         {"target", image.target},
                         {"version", version.empty() ? Json::null() : version},
                         {"relocatable", image.relocatable},
                         {"debug", image.debug},
                         {"unit", image.unit},
                         {"kernels", Json::array(image.kernels, kernel_json)},
                         {"globals", Json::array(image.globals, global_json)}});
}

} // namespace

Result<std::string> inspect(const std::string& path, Style style) {
    ACCEL_TRY(const auto file, detail::read_image_file(path));
    const auto images = detail::parse_images(file);
    if (!images) {
        return detail::prefixed(path, images.error());
    }
    if (style == Style::json) {
        return Json::object({{"images", Json::array(images.value(), image_json)}}).line();
    }
    std::string text;
    for (const auto& image : images.value()) {
        text += (text.empty() ? "" : "\n") + image_text(image, images.value().back().unit != 0);
    }
    return text;
}

} // namespace accel::tool
