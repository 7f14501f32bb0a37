// {fmt}'s format syntax. Kernels check it at compile time; the host parses it again to print.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace accel::detail {

/// Not constexpr, so reaching it fails the compilation and shows the reason. It throws on the host.
[[noreturn]] void invalid_format_string(const char* reason);

inline constexpr int max_field_size = 9999;

/// A width or a precision: written out, taken from an argument, or absent.
struct FieldSize {
    int value = -1;
    int argument = -1;

    [[nodiscard]] constexpr bool given() const { return value >= 0 || argument >= 0; }
};

/// {argument:[:...][[fill]align][sign][#][0][width][.precision][type]}
struct Field {
    int argument = 0;
    /// How many levels of lists the rest applies inside.
    int depth = 0;
    std::string_view fill_and_align;
    char sign = 0;
    bool alternate = false;
    bool zeros = false;
    FieldSize width;
    FieldSize precision;
    char type = 0;

    [[nodiscard]] constexpr bool is_plain() const {
        return fill_and_align.empty() && sign == 0 && !alternate && !zeros && !width.given() &&
               !precision.given() && type == 0;
    }
};

class FormatParser {
public:
    constexpr explicit FormatParser(std::string_view format) : rest_(format) {}

    /// Calls on_text(string_view) and on_field(Field) for each piece.
    template <class OnText, class OnField>
    constexpr void parse(OnText on_text, OnField on_field) {
        while (!rest_.empty()) {
            std::size_t length = 0;
            while (length < rest_.size() && rest_[length] != '{' && rest_[length] != '}') {
                ++length;
            }
            if (length > 0) {
                on_text(take(length));
            } else if (peek(1) == peek()) {
                on_text(take(2).substr(1));
            } else if (accept('{')) {
                on_field(field());
            } else {
                invalid_format_string("a '}' closes nothing: write '}}' for a brace");
            }
        }
    }

private:
    [[nodiscard]] constexpr char peek(std::size_t at = 0) const {
        return at < rest_.size() ? rest_[at] : '\0';
    }

    constexpr std::string_view take(std::size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(length);
        return taken;
    }

    constexpr bool accept(char wanted) { return peek() == wanted && !take(1).empty(); }

    /// -1 if there is none.
    constexpr int number() {
        int value = -1;
        while (peek() >= '0' && peek() <= '9') {
            value = (value < 0 ? 0 : value * 10) + (take(1)[0] - '0');
            if (value > max_field_size) {
                invalid_format_string("a width, precision or position is over 9999");
            }
        }
        return value;
    }

    constexpr int argument() {
        const int position = number();
        by_position_ = by_position_ || position >= 0;
        const int chosen = position >= 0 ? position : next_argument_++;
        if (by_position_ && next_argument_ > 0) {
            invalid_format_string("either give every {} a position, or none");
        }
        return chosen;
    }

    constexpr FieldSize size() {
        if (!accept('{')) {
            return {number(), -1};
        }
        const int from = argument();
        close();
        return {-1, from};
    }

    constexpr void close() {
        if (!accept('}')) {
            invalid_format_string("a '{' is not closed where expected: write '{{' for a brace");
        }
    }

    constexpr std::string_view fill_and_align() {
        const auto is_align = [](char c) { return c == '<' || c == '>' || c == '^'; };
        const auto lead = static_cast<unsigned char>(peek());
        const std::size_t fill = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
        if (lead != '{' && lead != '}' && is_align(peek(fill))) {
            return take(fill + 1);
        }
        return take(is_align(peek()) ? 1 : 0);
    }

    constexpr Field field() {
        Field field;
        field.argument = argument();
        if (accept(':')) {
            while (accept(':')) {
                ++field.depth;
            }
            field.fill_and_align = fill_and_align();
            if (peek() == '+' || peek() == '-' || peek() == ' ') {
                field.sign = take(1)[0];
            }
            field.alternate = accept('#');
            field.zeros = accept('0');
            field.width = size();
            if (accept('.')) {
                field.precision = size();
                if (!field.precision.given()) {
                    invalid_format_string("a '.' needs a precision after it");
                }
            }
            if (peek() != '}' && peek() != '\0') {
                field.type = take(1)[0];
            }
        }
        close();
        return field;
    }

    std::string_view rest_;
    int next_argument_ = 0;
    bool by_position_ = false;
};

enum class Category { boolean, character, integer, floating, text, pointer, compound };

/// What an argument prints as, inside `depth` levels of lists.
struct ArgumentType {
    Category category = Category::compound;
    int depth = 0;
};

constexpr void check_type(const Field& field, Category category) {
    const auto is_one_of = [&](std::string_view types) {
        return field.type == 0 || types.find(field.type) != std::string_view::npos;
    };
    const bool as_integer = field.type != 0 && is_one_of("dxXbBo");
    const bool is_number = category == Category::floating || as_integer ||
                           (category == Category::integer && field.type != 'c');
    if (category == Category::integer && !is_one_of("dxXbBoc")) {
        invalid_format_string("an integer's type is one of d x X b B o c");
    } else if (category == Category::floating && !is_one_of("aAeEfFgG")) {
        invalid_format_string("a float's type is one of a A e E f F g G");
    } else if (category == Category::boolean && !is_one_of("sdxXbBo")) {
        invalid_format_string("a bool's type is one of s d x X b B o");
    } else if (category == Category::character && !is_one_of("c?dxXbBo")) {
        invalid_format_string("a char's type is one of c ? d x X b B o");
    } else if (category == Category::text && !is_one_of("s?")) {
        invalid_format_string("a string's type is s or ?");
    } else if (category == Category::pointer && !is_one_of("p")) {
        invalid_format_string("a pointer's type is p");
    } else if (category == Category::compound && !field.is_plain()) {
        invalid_format_string("a tuple, optional or coordinate takes no format: write {}");
    } else if (!is_number && (field.sign != 0 || field.alternate || field.zeros)) {
        invalid_format_string("a sign, '#' and '0' are for numbers");
    } else if (field.precision.given() && category != Category::floating &&
               category != Category::text) {
        invalid_format_string("a precision is for floats and strings");
    }
}

consteval void check_format(std::string_view format, const ArgumentType* types, int count) {
    const auto type_of = [&](int argument) {
        if (argument >= count) {
            invalid_format_string("the format has more {} than there are arguments");
        }
        return types[argument];
    };
    const auto check_size = [&](FieldSize size) {
        if (size.argument >= 0 && (type_of(size.argument).category != Category::integer ||
                                   type_of(size.argument).depth != 0)) {
            invalid_format_string("a width or precision must be an integer");
        }
    };
    FormatParser(format).parse([](std::string_view) {},
                               [&](const Field& field) {
                                   const ArgumentType type = type_of(field.argument);
                                   check_size(field.width);
                                   check_size(field.precision);
                                   if (field.depth == type.depth) {
                                       check_type(field, type.category);
                                   } else if (field.depth > type.depth || !field.is_plain()) {
                                       invalid_format_string(
                                           "write one more ':' for each level of a container, as "
                                           "in {::.2f}, and none for anything else");
                                   }
                               });
}

} // namespace accel::detail
