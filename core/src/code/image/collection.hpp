// The images of one file, gathered while its containers are read.
#pragma once

#include "code/image/decompress.hpp"
#include "code/image/image.hpp"
#include "code/image/reader.hpp"

#include <string_view>
#include <vector>

namespace accel::detail::image {

/// The limits on unpacked bytes and on the number of images hold for the file as a whole, however
/// many containers it has.
struct Collection {
    /// The device's, or empty if every image is wanted.
    std::string_view architecture;
    std::vector<Image> images = {};
    Unpacker unpacker = {};
    /// What to say if the file turns out to hold no image. It outlives the collection.
    std::string_view why_empty = {};

    /// The images that follow come from another translation unit.
    void begin_unit() { unit = images.empty() ? 0 : images.back().unit + 1; }

    void add(Image image) {
        image.unit = unit;
        append(images, std::move(image), "entries");
    }

    std::size_t unit = 0;
};

} // namespace accel::detail::image
