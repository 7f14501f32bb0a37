// Output that is safe for any bytes, since names come from files and drivers.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace accel::tool {

/// For a terminal: control characters and bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

/// A JSON value, held as its text.
class Json {
public:
    /// Bytes that are not UTF-8 become U+FFFD.
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    Json(bool value) : text_(value ? "true" : "false") {}
    Json(std::integral auto number) : text_(std::to_string(number)) {}

    static Json null() { return {Encoded{}, "null"}; }
    static Json object(std::initializer_list<std::pair<std::string_view, Json>> members);

    /// The array of `convert(item)` for each item.
    template <class Range, class Convert>
    static Json array(const Range& items, Convert convert) {
        std::string text = "[";
        for (const auto& item : items) {
            text += text.size() > 1 ? "," : "";
            text += Json(convert(item)).text_;
        }
        return {Encoded{}, text + "]"};
    }

    [[nodiscard]] std::string line() const { return text_ + "\n"; }

private:
    struct Encoded {};
    Json(Encoded /*tag*/, std::string text) : text_(std::move(text)) {}

    std::string text_;
};

} // namespace accel::tool
