// What the image tests share. They run in the folder of the fixtures.
#pragma once

#include "code/image/image.hpp"

#include <doctest/doctest.h>

#include <cstring>
#include <string>
#include <string_view>

namespace accel::detail::test {

/// A file's bytes.
std::string fixture(const std::string& name);

Result<std::vector<Image>> parse(std::string_view file, std::string_view architecture = {});

/// The targets of each translation unit: "0: sm_80 PTX, sm_80 cubin; 1: sm_90 PTX".
std::string units(std::string_view file);

ImageKernel kernel_named(const Image& image, std::string_view name);

/// The message of the invalid_image error that `file` must give.
std::string rejection(std::string_view file);

/// The kernels, then the globals, each sorted by name: "add(8 8) table[16]".
std::string contents(const Image& image);

/// Checks that the fixture holds kernels.cu once for each of `targets`: "sm_80 cubin, sm_80 PTX".
void check_fixture(const std::string& name, std::string_view targets);

void check_every_truncation_fails(const std::string& name);

template <class T>
T peek(std::string_view file, std::size_t offset) {
    T value;
    REQUIRE(offset + sizeof value <= file.size());
    std::memcpy(&value, file.data() + offset, sizeof value);
    return value;
}

template <class T>
std::string patched(std::string file, std::size_t offset, T value) {
    REQUIRE(offset + sizeof value <= file.size());
    std::memcpy(file.data() + offset, &value, sizeof value);
    return file;
}

/// `file` with every `from` replaced, of which there must be one.
std::string replaced(std::string_view file, std::string_view from, std::string_view to);

/// `part` if `text` holds it, else all of `text`, for a failed check to show.
inline std::string mention(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos ? part : text;
}

} // namespace accel::detail::test

#define CHECK_MENTIONS(text, part) CHECK(mention(text, part) == (part))
