#include "code/image/ptx_lexer.hpp"

#include "base/errors.hpp"

#include "code/image/reader.hpp"

#include <algorithm>

namespace accel::detail::image {
namespace {

// <cctype> would follow the program's locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

} // namespace

bool is_ptx_name(std::string_view token) { return !token.empty() && starts_name(token.front()); }

std::string_view PtxLexer::take() {
    const auto taken = token_;
    if (taken.empty()) {
        unexpected("the rest of a declaration");
    }
    advance();
    return taken;
}

bool PtxLexer::accept(std::string_view wanted) {
    if (token_ != wanted) {
        return false;
    }
    advance();
    return true;
}

void PtxLexer::expect(std::string_view wanted) {
    if (!accept(wanted)) {
        unexpected(to_text("'{}'", wanted));
    }
}

void PtxLexer::unexpected(std::string_view wanted) const {
    if (token_.empty()) {
        damaged(to_text("the PTX ends at line {}, before {}", line(), wanted));
    }
    reject("line {} of the PTX has '{}' where {} should be", line(), excerpt(token_), wanted);
}

void PtxLexer::advance() {
    at_ += token_.size();
    skip_blanks();
    token_ = at_ == text_.size() ? std::string_view() : text_.substr(at_, token_end() - at_);
}

void PtxLexer::skip_blanks() {
    while (at_ < text_.size()) {
        const auto rest = text_.substr(at_);
        if (is_blank(rest.front())) {
            ++at_;
        } else if (rest.starts_with("//") || rest.front() == '#') { // '#' is a line marker
            at_ = std::min(text_.find('\n', at_), text_.size());
        } else if (rest.starts_with("/*")) {
            const auto end = text_.find("*/", at_ + 2);
            if (end == std::string_view::npos) {
                damaged(to_text("the comment at line {} of the PTX has no end", line()));
            }
            at_ = end + 2;
        } else {
            return;
        }
    }
}

std::size_t PtxLexer::token_end() const {
    const char first = text_[at_];
    auto end = at_ + 1;
    if (first == '"') {
        // PTX strings have no escapes.
        end = text_.find_first_of("\"\n", end);
        if (end == std::string_view::npos || text_[end] != '"') {
            damaged(to_text("the string at line {} of the PTX has no end", line()));
        }
        return end + 1;
    }
    if (first == '.' || starts_name(first) || is_digit(first)) {
        // A dot continues a number ("8.5") but starts a new directive (".ptr.global").
        const auto continues = [&](char c) {
            return starts_name(c) || is_digit(c) || (c == '.' && is_digit(first));
        };
        while (end < text_.size() && continues(text_[end])) {
            ++end;
        }
    } else if (const auto byte = static_cast<unsigned char>(first); byte < ' ' || byte > '~') {
        reject("line {} of the PTX has the byte {:#04x} outside a comment, where only ASCII text "
               "may be; remove it",
               line(), byte);
    }
    return end;
}

std::size_t PtxLexer::line() const {
    const auto before = text_.substr(0, at_);
    return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

} // namespace accel::detail::image
