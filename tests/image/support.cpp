#include "support.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace accel::detail::test {

std::string fixture(const std::string& name) {
    const auto bytes = read_image_file(name).value();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Result<std::vector<Image>> parse(std::string_view file, std::string_view architecture) {
    return parse_images(std::as_bytes(std::span(file)), architecture);
}

std::string units(std::string_view file) {
    std::map<std::size_t, std::multiset<std::string>> targets;
    const auto images = parse(file).value();
    for (const auto& image : images) {
        targets[image.unit].insert(describe(image.format, image.target));
    }
    std::string text;
    for (const auto& [unit, held] : targets) {
        text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", unit, fmt::join(held, ", "));
    }
    return text;
}

ImageKernel kernel_named(const Image& image, std::string_view name) {
    const auto found = std::ranges::find(
        image.kernels, name, [](const ImageKernel& kernel) { return plain_name(kernel.symbol); });
    REQUIRE(found != image.kernels.end());
    return *found;
}

std::string rejection(std::string_view file) {
    const auto images = parse(file);
    REQUIRE(images.has_error());
    CHECK(images.error().kind() == ErrorKind::invalid_image);
    return images.error().message();
}

std::string contents(const Image& image) {
    std::multiset<std::string> kernels;
    for (const auto& kernel : image.kernels) {
        kernels.insert(
            fmt::format("{}({})", plain_name(kernel.symbol), fmt::join(kernel.parameters, " ")));
    }
    std::multiset<std::string> globals;
    for (const auto& global : image.globals) {
        globals.insert(fmt::format(" {}[{}]", plain_name(global.symbol), global.bytes));
    }
    return fmt::format("{}{}", fmt::join(kernels, " "), fmt::join(globals, ""));
}

void check_fixture(const std::string& name, std::string_view targets) {
    CAPTURE(name);
    std::multiset<std::string> found;
    const auto images = parse(fixture(name)).value();
    for (const auto& image : images) {
        found.insert(describe(image.format, image.target));
        CHECK(contents(image) == "demo::scale<double>(8 8 16 2) demo::scale<float>(4 8 16 2) "
                                 "idle() large(5000 8) demo::scratch[1048576] gain[4] table[16]");
        // The bytes are given to the driver, so they must be a whole image by themselves.
        const auto alone = parse_images(image.bytes).value();
        REQUIRE(alone.size() == 1);
        CHECK(alone.front().format == image.format);
        CHECK(alone.front().bytes == image.bytes);
    }
    CHECK(fmt::format("{}", fmt::join(found, ", ")) == std::string(targets));
}

void check_every_truncation_fails(const std::string& name) {
    CAPTURE(name);
    const auto file = fixture(name);
    std::size_t accepted = 0;
    for (std::size_t size = 0; size < file.size(); ++size) {
        const auto images = parse(std::string_view(file).substr(0, size));
        if (images || images.error().kind() != ErrorKind::invalid_image) {
            ++accepted;
        }
    }
    CHECK(accepted == 0);
    CHECK_MENTIONS(rejection(file.substr(0, file.size() / 2)), "truncated");
}

std::string replaced(std::string_view file, std::string_view from, std::string_view to) {
    REQUIRE(file.find(from) != std::string_view::npos);
    std::string result;
    for (auto at = file.find(from); at != std::string_view::npos; at = file.find(from)) {
        result.append(file.substr(0, at)).append(to);
        file.remove_prefix(at + from.size());
    }
    return result.append(file);
}

} // namespace accel::detail::test
