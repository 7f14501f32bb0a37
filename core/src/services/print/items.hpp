// Reading the items of a message. A kernel can write anything, so every read is checked.
#pragma once

#include <accel/detail/wire.hpp>

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string_view>

namespace accel::detail {

using TextBuffer = fmt::memory_buffer;

inline void append(TextBuffer& out, std::string_view text) {
    out.append(text.data(), text.data() + text.size());
}

/// A message that cannot be printed.
struct BadMessage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class ItemReader {
public:
    struct Header {
        Item item;
        u64 payload;
    };

    explicit ItemReader(std::span<const u64> words) : rest_(words) {}

    u64 word() {
        if (rest_.empty()) {
            throw BadMessage("it is cut short");
        }
        const u64 value = rest_.front();
        rest_ = rest_.subspan(1);
        return value;
    }

    Header header() {
        const u64 value = word();
        return {static_cast<Item>(value & 0xff), value >> 8};
    }

    /// As much of it as is there.
    std::string_view bytes(u64 length) {
        length = std::min<u64>(length, rest_.size_bytes());
        const std::string_view text(reinterpret_cast<const char*>(rest_.data()), length);
        rest_ = rest_.subspan((length + 7) / 8);
        return text;
    }

private:
    std::span<const u64> rest_;
};

/// Appends what C's printf gives for the format and the items that follow it.
void render_printf(std::string_view format, ItemReader& items, TextBuffer& out);

} // namespace accel::detail
