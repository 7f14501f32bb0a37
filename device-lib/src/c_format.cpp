// Reading printf's arguments. The host does the formatting.
#include "message.hpp"

namespace accel::detail {
namespace {

constexpr u64 no_precision = ~u64{0};

bool is_one_of(char c, const char* set) {
    while (*set != '\0' && *set != c) {
        ++set;
    }
    return *set != '\0';
}

/// Reads no further than `limit`, since a string with a precision needs no terminator.
template <class Char>
u64 length_of(const Char* text, u64 limit) {
    u64 length = 0;
    while (length < limit && text[length] != 0) {
        ++length;
    }
    return length;
}

void put_string(Message& message, const char* text, u64 precision) {
    text = text != nullptr ? text : "(null)";
    put_text(message, {text, length_of(text, precision)});
}

/// There is no locale, so only ASCII converts.
void put_wide_string(Message& message, const wchar_t* text, u64 precision) {
    if (text == nullptr) {
        put_string(message, nullptr, precision);
        return;
    }
    const u64 length = length_of(text, precision);
    put(message, Item::text, length);
    u64 word = 0;
    for (u64 i = 0; i < length; ++i) {
        const auto code = std::bit_cast<u32>(text[i]);
        word |= u64{code < 0x80 ? code : u32{'?'}} << (i % 8 * 8);
        if (i % 8 == 7 || i + 1 == length) {
            put(message, std::exchange(word, 0));
        }
    }
}

} // namespace

[[gnu::noinline]] void put_c_format(Message& message, const char* format, std::va_list arguments) {
    put_text(message, {format, length_of(format, no_precision)}, Item::c_format);

    const char* at = format;
    const auto field_size = [&]() -> u64 {
        if (*at == '*') {
            ++at;
            const int size = va_arg(arguments, int);
            encode(message, size);
            return size < 0 ? no_precision : static_cast<u64>(size);
        }
        u64 size = 0;
        for (; *at >= '0' && *at <= '9'; ++at) {
            size = size * 10 + static_cast<u64>(*at - '0');
        }
        return size;
    };

    while (*at != '\0') {
        if (*at++ != '%') {
            continue;
        }
        while (is_one_of(*at, "-+ #0'")) {
            ++at;
        }
        field_size();
        u64 precision = no_precision;
        if (*at == '.') {
            ++at;
            precision = field_size();
        }
        char length = 0;
        while (is_one_of(*at, "hljztqL")) {
            length = *at++;
        }
        const bool is_long = length != 0 && length != 'h';
        const char type = *at;
        at += type != '\0' ? 1 : 0;

        // NOLINTBEGIN(bugprone-branch-clone): the branches differ in va_arg's type
        if (is_one_of(type, "di") && is_long) {
            encode(message, va_arg(arguments, long long));
        } else if (is_one_of(type, "dic")) {
            encode(message, va_arg(arguments, int));
        } else if (is_one_of(type, "uoxXbB") && is_long) {
            encode(message, va_arg(arguments, unsigned long long));
        } else if (is_one_of(type, "uoxXbB")) {
            encode(message, va_arg(arguments, unsigned));
        } else if (is_one_of(type, "aAeEfFgG") && length == 'L') {
            encode(message, va_arg(arguments, long double));
        } else if (is_one_of(type, "aAeEfFgG")) {
            encode(message, va_arg(arguments, double));
        } else if (type == 's' && is_long) {
            put_wide_string(message, va_arg(arguments, const wchar_t*), precision);
        } else if (type == 's') {
            put_string(message, va_arg(arguments, const char*), precision);
        } else if (type == 'p') {
            encode(message, va_arg(arguments, const void*));
        } else if (type == 'n') {
            static_cast<void>(va_arg(arguments, void*));
        }
        // NOLINTEND(bugprone-branch-clone)
    }
}

} // namespace accel::detail
