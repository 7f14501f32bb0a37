// `accel inspect`: what an image holds, read without a driver.
#include "base/errors.hpp"
#include "code/image/image.hpp"
#include "commands.hpp"
#include "kernel_files.hpp"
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
    if (kernel.registers != 0) {
        text += fmt::format("\n    registers: {}", kernel.registers);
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
                         {"registers", kernel.registers != 0 ? kernel.registers : Json::null()},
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

Result<std::string> contents_of(std::span<const std::byte> file, Style style) {
    ACCEL_TRY(const auto own, find_kernel_files(file));
    auto parsed = detail::parse_images(file);
    // Most programs with kernels of accel's own have none from another compiler.
    if (!parsed && (own.empty() || parsed.error().message() != detail::only_host_code)) {
        return parsed.error();
    }
    const auto images = parsed ? std::move(parsed).value() : std::vector<Image>();
    if (style == Style::json) {
        return Json::object({{"images", Json::array(images, image_json)},
                             {"kernel_files", Json::array(own, kernel_file_json)}})
            .line();
    }
    std::vector<std::string> parts;
    parts.reserve(own.size() + images.size());
    for (const KernelFile& each : own) {
        parts.push_back(kernel_file_text(each));
    }
    for (const Image& image : images) {
        parts.push_back(image_text(image, images.back().unit != 0));
    }
    return fmt::to_string(fmt::join(parts, "\n"));
}

} // namespace

Result<std::string> inspect(const std::string& path, Style style) {
    ACCEL_TRY(const auto file, detail::read_image_file(path));
    auto contents = contents_of(file, style);
    if (!contents) {
        return detail::prefixed(path, contents.error());
    }
    return contents;
}

} // namespace accel::tool
