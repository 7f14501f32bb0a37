#include "code/image/decompress.hpp"

#include "base/errors.hpp"

#include <dlfcn.h>
#include <lz4.h>
#include <zstd.h>

namespace accel::detail::image {
namespace {

struct Library {
    const char* file;
    const char* package;
};

constexpr Library zstd_library{"libzstd.so.1", "libzstd1"};
constexpr Library lz4_library{"liblz4.so.1", "liblz4-1"};

/// The library stays open for the life of the process.
template <class Function>
Function* load(Library library, const char* name) {
    void* handle = ::dlopen(library.file, RTLD_NOW | RTLD_LOCAL);
    void* symbol = handle != nullptr ? ::dlsym(handle, name) : nullptr;
    if (symbol == nullptr) {
        const char* reason = ::dlerror();
        throw Exception(fail(ErrorKind::unsupported,
                             "the image is compressed, and unpacking it needs {} ({}); install "
                             "the package {}, or build the image without compression",
                             library.file, reason != nullptr ? reason : name, library.package));
    }
    return reinterpret_cast<Function*>(symbol);
}

[[noreturn]] void wrong_size(std::uint64_t size) {
    damaged(to_text("compressed data does not unpack to the stated {} bytes", size));
}

} // namespace

Bytes first_zstd_frame(Bytes bytes) {
    static auto* const frame_size =
        load<decltype(ZSTD_findFrameCompressedSize)>(zstd_library, "ZSTD_findFrameCompressedSize");
    // Its error codes are larger than any size.
    const std::size_t size = frame_size(bytes.data(), bytes.size());
    if (size > bytes.size()) {
        damaged("compressed data has no end");
    }
    return bytes.first(size);
}

// `best_ratio` is the most that the method can achieve. It keeps a false size in a small file from
// costing a large allocation.
void Unpacker::admit(Bytes packed, std::uint64_t size, std::uint64_t best_ratio) {
    if (size > left_) {
        reject("the image unpacks to more than the limit of {}; split it into several",
               size_text(max_image_bytes));
    }
    if (size == 0 || size > packed.size() * best_ratio) {
        wrong_size(size);
    }
    left_ -= size;
}

std::vector<std::byte> Unpacker::zstd(Bytes packed, std::uint64_t size) {
    admit(packed, size, ZSTD_BLOCKSIZE_MAX / 4);
    static auto* const content_size =
        load<decltype(ZSTD_getFrameContentSize)>(zstd_library, "ZSTD_getFrameContentSize");
    static auto* const decompress =
        load<decltype(ZSTD_decompress)>(zstd_library, "ZSTD_decompress");

    const auto framed = content_size(packed.data(), packed.size());
    if (framed != size && framed != ZSTD_CONTENTSIZE_UNKNOWN) {
        wrong_size(size);
    }
    std::vector<std::byte> unpacked(size);
    if (decompress(unpacked.data(), size, packed.data(), packed.size()) != size) {
        wrong_size(size);
    }
    return unpacked;
}

std::vector<std::byte> Unpacker::lz4(Bytes packed, std::uint64_t size) {
    static_assert(max_image_bytes <= LZ4_MAX_INPUT_SIZE, "LZ4 takes sizes as int");
    admit(packed, size, 255);
    static auto* const decompress =
        load<decltype(LZ4_decompress_safe)>(lz4_library, "LZ4_decompress_safe");

    std::vector<std::byte> unpacked(size);
    const auto wanted = static_cast<int>(size);
    if (decompress(as_chars(packed), reinterpret_cast<char*>(unpacked.data()),
                   static_cast<int>(packed.size()), wanted) != wanted) {
        wrong_size(size);
    }
    return unpacked;
}

} // namespace accel::detail::image
