// PTX text. Only declarations are read; the driver judges what is inside a function.
#include "code/image/formats.hpp"

#include "base/errors.hpp"
#include "code/image/ptx_lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>

namespace accel::detail::image {
namespace {

using namespace std::string_view_literals;

std::optional<std::uint64_t> to_number(std::string_view digits, int base = 10) {
    std::uint64_t value = 0;
    const auto* first = digits.data();
    const auto* last = first + digits.size();
    const auto [end, error] = std::from_chars(first, last, value, base);
    return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

/// An integer literal, which is written as in C.
std::optional<std::uint64_t> to_integer(std::string_view text) {
    if (text.ends_with('U')) {
        text.remove_suffix(1);
    }
    if (text.starts_with("0x") || text.starts_with("0X")) {
        return to_number(text.substr(2), 16);
    }
    if (text.starts_with("0b") || text.starts_with("0B")) {
        return to_number(text.substr(2), 2);
    }
    return to_number(text, text.starts_with('0') ? 8 : 10);
}

/// The size of a type, or 0 for any other directive.
std::uint64_t type_size(std::string_view directive) {
    static constexpr std::array<std::pair<std::string_view, std::uint64_t>, 22> types{{
        {".b8", 1},      {".u8", 1},         {".s8", 1},    {".b16", 2},    {".u16", 2},
        {".s16", 2},     {".f16", 2},        {".bf16", 2},  {".b32", 4},    {".u32", 4},
        {".s32", 4},     {".f32", 4},        {".f16x2", 4}, {".bf16x2", 4}, {".b64", 8},
        {".u64", 8},     {".s64", 8},        {".f64", 8},   {".b128", 16},  {".texref", 8},
        {".surfref", 8}, {".samplerref", 8},
    }};
    const auto found = std::find_if(types.begin(), types.end(),
                                    [&](const auto& type) { return type.first == directive; });
    return found == types.end() ? 0 : found->second;
}

/// Whether a token, outside parentheses, can only be the start of a statement of the file.
bool starts_statement(std::string_view token) {
    static constexpr std::array<std::string_view, 13> directives{
        ".entry", ".func",   ".visible", ".extern", ".weak",    ".common", ".global",
        ".const", ".shared", ".local",   ".alias",  ".section", ".file"};
    return std::ranges::find(directives, token) != directives.end();
}

std::uint64_t product(std::uint64_t a, std::uint64_t b) {
    std::uint64_t result = 0;
    if (__builtin_mul_overflow(a, b, &result)) {
        damaged("the size of an array in the PTX overflows 64 bits");
    }
    return result;
}

[[noreturn]] void reject_unknown_format() {
    reject("this is not PTX (which starts with .version), a cubin, a fatbin, an AMD code "
           "object, an offload bundle, or an ELF object, program or library; compile source with "
           "nvcc or hipcc");
}

class Parser {
public:
    explicit Parser(std::string_view text) : lexer_(text) {}

    Image parse() {
        read_version();
        read_target();
        if (lexer_.peek().empty()) {
            lexer_.unexpected("its first declaration");
        }
        while (!lexer_.peek().empty()) {
            read_statement();
        }
        return std::move(image_);
    }

private:
    struct Type {
        std::uint64_t scalar = 0;
        std::uint64_t lanes = 1;
    };

    struct Declarator {
        std::string_view name;
        std::uint64_t bytes = 0;
        /// Declared as `name[]`. `bytes` is then the size of one element.
        bool unsized = false;
    };

    void read_version() {
        if (!lexer_.accept(".version")) {
            reject_unknown_format();
        }
        const auto text = lexer_.peek();
        const auto dot = std::min(text.find('.'), text.size());
        const auto major = to_number(text.substr(0, dot));
        const auto minor = to_number(text.substr(std::min(dot + 1, text.size())));
        if (!major || !minor || *major > 99 || *minor > 9) {
            lexer_.unexpected("a version such as 8.0");
        }
        image_.version = static_cast<int>(*major * 10 + *minor);
        lexer_.take();
    }

    void read_target() {
        lexer_.expect(".target");
        do {
            const auto name = take_name();
            image_.debug |= name == "debug";
            for (const auto prefix : {"sm_"sv, "compute_"sv}) {
                if (name.starts_with(prefix)) {
                    image_.target = to_text("sm_{}", excerpt(name.substr(prefix.size())));
                }
            }
        } while (lexer_.accept(","));
        if (image_.target.empty()) {
            lexer_.unexpected("a target such as sm_80");
        }
    }

    void read_statement() {
        const bool external = lexer_.accept(".extern");
        while (lexer_.accept(".visible") || lexer_.accept(".weak") || lexer_.accept(".common")) {
        }
        if (lexer_.accept(".entry")) {
            read_kernel();
        } else if (!external && (lexer_.accept(".global") || lexer_.accept(".const"))) {
            read_variables();
        } else if (lexer_.accept(".func") || lexer_.accept(".section")) {
            ImageKernel ignored;
            read_definition(ignored);
        } else if (lexer_.accept(".address_size")) {
            if (!lexer_.accept("64")) {
                lexer_.unexpected("the address size 64");
            }
        } else if (lexer_.peek() == ".target") {
            read_target();
        } else if (lexer_.accept(".file") || lexer_.accept(".loc")) {
            // These have no terminator.
            do {
                lexer_.take();
            } while (!lexer_.peek().empty() && !at_directive());
        } else if (at_directive()) {
            skip_declaration();
        } else if (!lexer_.accept(";")) {
            lexer_.unexpected("a directive");
        }
    }

    void read_kernel() {
        ImageKernel kernel{std::string(take_name()), {}};
        if (lexer_.accept("(") && !lexer_.accept(")")) {
            do {
                lexer_.expect(".param");
                const auto parameter = read_declarator(read_type());
                if (parameter.unsized ||
                    parameter.bytes > std::numeric_limits<std::uint32_t>::max()) {
                    reject("parameter '{}' in the PTX needs a size, of less than 4 GiB",
                           excerpt(parameter.name));
                }
                append(kernel.parameters, static_cast<std::uint32_t>(parameter.bytes),
                       "parameters");
            } while (lexer_.accept(","));
            lexer_.expect(")");
        }
        if (read_definition(kernel)) {
            append(image_.kernels, std::move(kernel), "kernels");
        }
    }

    void read_variables() {
        const auto type = read_type();
        do {
            auto variable = read_declarator(type);
            const std::uint64_t elements = lexer_.accept("=") ? skip_initializer() : 0;
            if (variable.unsized) {
                variable.bytes = product(variable.bytes, elements);
            }
            if (!is_string_literal(variable.name)) {
                append(image_.globals, {std::string(variable.name), variable.bytes}, "variables");
            }
        } while (lexer_.accept(","));
        lexer_.expect(";");
    }

    /// The directives before a name, in any order: `.align 8 .b8`, `.u64 .ptr .global .align 4`.
    Type read_type() {
        Type type;
        while (at_directive()) {
            const auto directive = lexer_.take();
            if (directive == ".align") {
                take_integer();
            } else if (directive == ".attribute") {
                lexer_.expect("(");
                skip_nested("(", ")");
            } else if (directive == ".v2" || directive == ".v4" || directive == ".v8") {
                type.lanes = static_cast<std::uint64_t>(directive.back() - '0');
            } else if (type.scalar == 0) {
                type.scalar = type_size(directive);
            }
        }
        if (type.scalar == 0) {
            lexer_.unexpected("a type such as .u32");
        }
        return type;
    }

    Declarator read_declarator(Type type) {
        Declarator declarator{take_name(), type.scalar * type.lanes};
        while (lexer_.accept("[")) {
            if (lexer_.peek() == "]") {
                declarator.unsized = true;
            } else {
                declarator.bytes = product(declarator.bytes, take_integer());
            }
            lexer_.expect("]");
        }
        return declarator;
    }

    /// Returns the number of elements in the outermost braces.
    std::uint64_t skip_initializer() {
        std::uint64_t elements = 1;
        std::size_t depth = 0;
        while (depth > 0 || (lexer_.peek() != "," && lexer_.peek() != ";")) {
            if (depth == 0 && lexer_.peek() == "}") {
                lexer_.unexpected("';'");
            }
            const auto token = lexer_.take();
            if (token == "{") {
                ++depth;
            } else if (token == "}") {
                --depth;
            } else if (token == "," && depth == 1) {
                ++elements;
            }
        }
        return elements;
    }

    void skip_declaration() {
        while (!lexer_.accept(";")) {
            if (lexer_.peek() == ".entry" || lexer_.peek() == ".func") {
                lexer_.unexpected("';'");
            }
            lexer_.take();
        }
    }

    /// Reads to the end of a body or of a prototype, and returns whether it was a body.
    bool read_definition(ImageKernel& kernel) {
        while (!lexer_.accept("{")) {
            // A prototype needs no semicolon.
            if (lexer_.accept(";") || starts_statement(lexer_.peek())) {
                return false;
            }
            const auto token = lexer_.take();
            if (token == "(") {
                skip_nested("(", ")");
            } else if (token == ".pragma") { // has a semicolon of its own, even before a body
                skip_declaration();
            } else if (token == ".reqntid") {
                kernel.required_block = read_required_size();
            } else if (token == ".reqnctapercluster") {
                kernel.required_cluster = read_required_size();
            }
        }
        skip_nested("{", "}");
        return true;
    }

    /// One to three numbers.
    RequiredSize read_required_size() {
        RequiredSize size{1, 1, 1};
        for (auto& extent : size) {
            extent = std::max(required_extent(take_integer()), 1U);
            if (!lexer_.accept(",")) {
                break;
            }
        }
        return size;
    }

    /// Skips past the `close` that matches an `open` already taken.
    void skip_nested(std::string_view open, std::string_view close) {
        for (std::size_t depth = 1; depth > 0;) {
            if (lexer_.peek().empty()) {
                lexer_.unexpected(to_text("a closing '{}'", close));
            }
            const auto token = lexer_.take();
            if (token == open) {
                ++depth;
            } else if (token == close) {
                --depth;
            }
        }
    }

    [[nodiscard]] bool at_directive() const { return lexer_.peek().starts_with('.'); }

    std::string_view take_name() {
        if (!is_ptx_name(lexer_.peek())) {
            lexer_.unexpected("a name");
        }
        return lexer_.take();
    }

    std::uint64_t take_integer() {
        const auto value = to_integer(lexer_.peek());
        if (!value) {
            lexer_.unexpected("an integer");
        }
        lexer_.take();
        return *value;
    }

    PtxLexer lexer_;
    Image image_;
};

/// The text without what editors and containers put around it.
std::string_view trimmed(std::string_view text) {
    const bool wide_mark = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
                           text.starts_with("\0\0\xfe\xff"sv);
    const auto zero = [&](std::size_t i) { return text[i] == '\0'; };
    const bool wide =
        text.size() >= 4 && zero(0) != zero(1) && zero(0) == zero(2) && zero(1) == zero(3);
    if (wide_mark || wide) {
        reject("the file looks like UTF-16 or UTF-32 text; save PTX as UTF-8 or ASCII");
    }
    if (constexpr auto mark = "\xef\xbb\xbf"sv; text.starts_with(mark)) {
        text.remove_prefix(mark.size());
    }
    // NUL pads a fatbin's entry, and Ctrl-Z ends a DOS file.
    return text.substr(0, text.find_last_not_of("\0\x1a"sv) + 1);
}

std::vector<std::byte> with_lf_line_ends(std::string_view text) {
    std::vector<std::byte> lines;
    lines.reserve(text.size() + 2);
    char previous = '\0';
    for (const char c : text) {
        if (c != '\n' || previous != '\r') {
            lines.push_back(static_cast<std::byte>(c == '\r' ? '\n' : c));
        }
        previous = c;
    }
    if (previous != '\n' && previous != '\r') {
        lines.push_back(std::byte{'\n'});
    }
    return lines;
}

/// The driver refuses other bytes even in comments and strings, the only places they can still be.
void make_ascii(std::vector<std::byte>& text) {
    for (auto& byte : text) {
        const auto c = std::to_integer<unsigned char>(byte);
        if (c > '~' || (c < ' ' && c != '\n' && c != '\t')) {
            byte = std::byte{' '};
        }
    }
}

} // namespace

Image parse_ptx(Bytes file) {
    const auto source = trimmed(as_text(file));
    // Binary data would otherwise be reported as a stray byte in PTX.
    if (source.find(".version") == std::string_view::npos) {
        reject_unknown_format();
    }
    auto text = with_lf_line_ends(source);
    auto image = Parser(as_text(text)).parse();
    make_ascii(text);
    text.push_back(std::byte{0});
    image.bytes = std::move(text);
    return image;
}

} // namespace accel::detail::image
