#pragma once

#include "services/print/items.hpp"

#include <accel/detail/format_string.hpp>

#include <string>
#include <vector>

namespace accel::detail {

/// Turns messages into text.
class Renderer {
public:
    Renderer() = default;
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;

    /// A message that cannot be printed gives what it can, then a line that says why.
    void render(std::span<const u64> message, TextBuffer& out);

private:
    /// Literal text, then a field if there is one.
    struct Piece {
        std::string_view text;
        bool has_field = false;
        Field field;
    };

    static std::vector<Piece> parse(std::string_view format);
    void item(ItemReader& items, const Field& field, bool quoted, int nesting, TextBuffer& out);
    void format(ItemReader& items, u64 payload, int nesting, TextBuffer& out);
    void sequence(ItemReader& items, u64 count, const Field& field, int nesting, TextBuffer& out);

    std::size_t budget_ = 0;

    // Threads mostly print with one format, so the last is kept parsed.
    std::string last_format_;
    std::vector<Piece> last_pieces_;
};

} // namespace accel::detail
