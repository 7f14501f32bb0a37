// Bounds-checked access to untrusted bytes.
//
// The parsers report damage by throwing accel::Exception. image.cpp turns it into a Result, so
// none leaves this folder.
#pragma once

#include "base/errors.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace accel::detail::image {

static_assert(std::endian::native == std::endian::little, "every image format is little-endian");

using Bytes = std::span<const std::byte>;

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
    throw Exception(fail(ErrorKind::invalid_image, format, std::forward<Args>(args)...));
}

/// Rejects what no compiler writes. `problem` is a clause: "a name has no end".
[[noreturn]] inline void damaged(std::string_view problem) {
    reject("the image is truncated or damaged: {}; copy or build it again", problem);
}

/// `what` is the subject of the error's sentence: "the section table".
inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size, std::string_view what) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        damaged(to_text("{} needs {} bytes at offset {}, but there are {} in all", what, size,
                        offset, bytes.size()));
    }
    return bytes.subspan(offset, size);
}

template <class T>
T read(Bytes bytes, std::uint64_t offset, std::string_view what) {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
    return value;
}

inline const char* as_chars(Bytes bytes) { return reinterpret_cast<const char*>(bytes.data()); }

inline std::string_view as_text(Bytes bytes) { return {as_chars(bytes), bytes.size()}; }

/// The start of a piece of the input, short enough for a message.
inline std::string_view excerpt(std::string_view text) { return text.substr(0, 200); }

/// One axis of the block or the cluster that a kernel requires. The product of three fits 64 bits.
inline std::uint32_t required_extent(std::uint64_t value) {
    if (value > 0xffff) {
        damaged(to_text("a kernel requires a size of {} along one axis", value));
    }
    return static_cast<std::uint32_t>(value);
}

/// Caps work on parts that may overlap, where a small file could name the same bytes many times.
class Budget {
public:
    /// `problem` is what `damaged` says once the budget is spent. It must outlive the budget.
    Budget(std::uint64_t bytes, std::string_view problem) : left_(bytes), problem_(problem) {}

    void spend(std::uint64_t bytes) {
        if (bytes > left_) {
            damaged(problem_);
        }
        left_ -= bytes;
    }

private:
    std::uint64_t left_;
    std::string_view problem_;
};

/// Appends to a list whose items cost more memory than the few bytes that declare them.
template <class List>
void append(List& list, typename List::value_type item, std::string_view plural) {
    constexpr std::size_t max_items = std::size_t{1} << 20;
    if (list.size() == max_items) {
        reject("the image has more than {} {}; split it into several", max_items, plural);
    }
    list.push_back(std::move(item));
}

} // namespace accel::detail::image
