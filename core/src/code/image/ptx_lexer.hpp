// Splits PTX into tokens.
#pragma once

#include <cstddef>
#include <string_view>

namespace accel::detail::image {

/// A token is a directive (".entry"), a name, a number, a quoted string or one other character.
/// The empty token is the end of the text, whose lines end in LF.
class PtxLexer {
public:
    explicit PtxLexer(std::string_view text) : text_(text) { advance(); }

    [[nodiscard]] std::string_view peek() const { return token_; }

    /// Takes a token. The end of the text is an error, since one was needed.
    std::string_view take();

    /// Takes the next token if it is `wanted`.
    bool accept(std::string_view wanted);
    void expect(std::string_view wanted);

    /// Rejects the text at the next token. `wanted` is a noun: "a name".
    [[noreturn]] void unexpected(std::string_view wanted) const;

private:
    void advance();
    void skip_blanks();
    [[nodiscard]] std::size_t token_end() const;
    [[nodiscard]] std::size_t line() const;

    std::string_view text_;
    std::string_view token_;
    /// Where `token_` starts.
    std::size_t at_ = 0;
};

/// Whether a token is the name of a kernel, a variable or a target.
bool is_ptx_name(std::string_view token);

} // namespace accel::detail::image
