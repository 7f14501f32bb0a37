#include "text.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

namespace accel::tool {
namespace {

struct Character {
    std::string_view bytes;
    /// Absent where `bytes` is one byte that starts no valid UTF-8 sequence.
    std::optional<unsigned> code;
};

Character first_character(std::string_view text) {
    const Character invalid{text.substr(0, 1), std::nullopt};
    const unsigned lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return {text.substr(0, 1), lead};
    }
    const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || text.size() < size) {
        return invalid;
    }
    unsigned code = lead & (0x7fU >> size);
    for (const char c : text.substr(1, size - 1)) {
        const unsigned next = static_cast<unsigned char>(c);
        if ((next & 0xc0) != 0x80) {
            return invalid;
        }
        code = code << 6 | (next & 0x3f);
    }
    constexpr std::array<unsigned, 3> smallest{0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < smallest[size - 2] || code > 0x10ffff || surrogate) {
        return invalid;
    }
    return {text.substr(0, size), code};
}

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const auto character = first_character(text);
        visit(character);
        text.remove_prefix(character.bytes.size());
    }
}

bool is_control(unsigned code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

} // namespace

std::string printable(std::string_view text) {
    std::string shown;
    for_each_character(text, [&](const Character& character) {
        if (character.code && !is_control(*character.code)) {
            shown += character.bytes;
            return;
        }
        for (const char byte : character.bytes) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
        }
    });
    return shown;
}

Json::Json(std::string_view text) : text_("\"") {
    for_each_character(text, [&](const Character& character) {
        if (!character.code || is_control(*character.code)) {
            text_ += fmt::format("\\u{:04x}", character.code.value_or(0xfffd));
            return;
        }
        if (character.bytes == "\"" || character.bytes == "\\") {
            text_ += '\\';
        }
        text_ += character.bytes;
    });
    text_ += '"';
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
    std::string text = "{";
    for (const auto& [key, value] : members) {
        text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", Json(key).text_, value.text_);
    }
    return {Encoded{}, text + "}"};
}

} // namespace accel::tool
