// Unpacking compressed images. The libraries are opened on first use, so a program that loads no
// compressed image does not need them.
#pragma once

#include "code/image/image.hpp"
#include "code/image/reader.hpp"

#include <vector>

namespace accel::detail::image {

/// The zstd frame that `bytes` starts with.
Bytes first_zstd_frame(Bytes bytes);

/// Unpacks the parts of one file, which together may not pass max_image_bytes.
class Unpacker {
public:
    /// `size` is the unpacked size that the container states. Any other is damage.
    std::vector<std::byte> zstd(Bytes packed, std::uint64_t size);
    std::vector<std::byte> lz4(Bytes packed, std::uint64_t size);

private:
    void admit(Bytes packed, std::uint64_t size, std::uint64_t best_ratio);

    std::uint64_t left_ = max_image_bytes;
};

} // namespace accel::detail::image
