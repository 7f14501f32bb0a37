// Turning values into the items of wire.hpp.
#pragma once

#include <accel/detail/format_string.hpp>
#include <accel/detail/target.hpp>

#include <bit>
#include <concepts>
#include <utility>

namespace accel::detail {

/// One thread's message on its way to the host: to the text ring, or into a fault's record.
struct Message {
    /// Null for text.
    FaultRecord* fault = nullptr;
    /// In host code, where the whole message collects.
    void* host = nullptr;
    u32 count = 0;
    bool started = false;
    u64 words[fragment_words - 1];
};

void end_text(Message& message);
void put(Message& message, u64 word);
void put_bytes(Message& message, const char* text, u64 length);

inline void put(Message& message, Item item, u64 payload = 0) {
    put(message, static_cast<u64>(item) | payload << 8);
}

inline void put_text(Message& message, std::string_view text, Item item = Item::text) {
    put(message, item, text.size());
    put_bytes(message, text.data(), text.size());
}

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

template <class T>
concept Integer = std::integral<T> || std::same_as<T, i128> || std::same_as<T, u128>;
template <class T>
concept Custom = requires(const T& value) { format_as(value); };
template <class T>
concept SelfEncoding = requires { typename T::IsFormatted; };
template <class T>
concept Text = std::convertible_to<const T&, std::string_view> && !std::is_null_pointer_v<T>;
template <class T>
concept List = std::ranges::forward_range<const T>;
template <class T>
concept Complex = requires(const T& value) {
    requires std::floating_point<decltype(value.real())>;
    value.imag();
};
template <class T>
concept Optional = requires(const T& value) {
    value.has_value();
    *value;
};
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };

template <class T>
consteval ArgumentType argument_type() {
    if constexpr (Custom<T>) {
        return argument_type<std::remove_cvref_t<decltype(format_as(std::declval<const T&>()))>>();
    } else if constexpr (std::same_as<T, bool>) {
        return {Category::boolean};
    } else if constexpr (std::same_as<T, char>) {
        return {Category::character};
    } else if constexpr (Integer<T> || std::is_enum_v<T>) {
        return {Category::integer};
    } else if constexpr (std::floating_point<T> || Complex<T>) {
        return {Category::floating};
    } else if constexpr (Text<T> || SelfEncoding<T>) {
        return {Category::text};
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return {Category::pointer};
    } else if constexpr (List<T>) {
        const ArgumentType element = argument_type<std::ranges::range_value_t<const T>>();
        return {element.category, element.depth + 1};
    } else {
        static_assert(std::same_as<T, Dim3> || Optional<T> || Tuple<T>,
                      "this type cannot be printed: define format_as(const T&) beside it, "
                      "returning a printable value or accel::formatted(...)");
        return {Category::compound};
    }
}

template <class T>
void encode_integer(Message& message, T value) {
    constexpr bool is_signed = T(-1) < T(0);
    if constexpr (sizeof(T) <= 4) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is meant to extend
        put(message, is_signed ? Item::int32 : Item::uint32, static_cast<u32>(value));
    } else if constexpr (sizeof(T) == 8) {
        put(message, is_signed ? Item::int64 : Item::uint64);
        put(message, static_cast<u64>(value));
    } else {
        put(message, is_signed ? Item::int128 : Item::uint128);
        put(message, static_cast<u64>(value));
        put(message, static_cast<u64>(value >> 64));
    }
}

template <class T>
void encode(Message& message, const T& value) {
    if constexpr (Custom<T>) {
        detail::encode(message, format_as(value));
    } else if constexpr (std::same_as<T, bool>) {
        put(message, Item::boolean, value ? 1 : 0);
    } else if constexpr (std::same_as<T, char>) {
        put(message, Item::character, static_cast<unsigned char>(value));
    } else if constexpr (Integer<T>) {
        encode_integer(message, value);
    } else if constexpr (std::is_enum_v<T>) {
        encode_integer(message, +static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::same_as<T, float>) {
        put(message, Item::float32, std::bit_cast<u32>(value));
    } else if constexpr (std::floating_point<T>) {
        put(message, Item::float64);
        put(message, std::bit_cast<u64>(static_cast<double>(value)));
    } else if constexpr (Complex<T>) {
        put(message, Item::complex, 2);
        detail::encode(message, value.real());
        detail::encode(message, value.imag());
    } else if constexpr (SelfEncoding<T>) {
        value.write(message);
    } else if constexpr (Text<T> && std::is_pointer_v<T>) {
        put_text(message, value != nullptr ? value : "(null)");
    } else if constexpr (Text<T> && std::is_bounded_array_v<T>) {
        const std::string_view whole(value, sizeof value);
        put_text(message, whole.substr(0, whole.find('\0')));
    } else if constexpr (Text<T>) {
        put_text(message, value);
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        put(message, Item::pointer);
        put(message, reinterpret_cast<u64>(value));
    } else if constexpr (List<T>) {
        put(message, Item::list, static_cast<u64>(std::ranges::distance(value)));
        for (const std::ranges::range_value_t<const T>& element : value) {
            detail::encode(message, element);
        }
    } else if constexpr (std::same_as<T, Dim3>) {
        put(message, Item::tuple, 3);
        encode_integer(message, value.x);
        encode_integer(message, value.y);
        encode_integer(message, value.z);
    } else if constexpr (Optional<T>) {
        put(message, Item::optional, value.has_value() ? 1 : 0);
        if (value.has_value()) {
            detail::encode(message, *value);
        }
    } else if constexpr (argument_type<T>().category == Category::compound && Tuple<T>) {
        put(message, Item::tuple, std::tuple_size_v<T>);
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            using std::get;
            (detail::encode(message, get<I>(value)), ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    }
}

template <class... Args>
void encode_format(Message& message, Item item, std::string_view format, const Args&... args) {
    static_assert(sizeof...(Args) < 256, "a format takes at most 255 arguments");
    put(message, item, format.size() << 8 | sizeof...(Args));
    put_bytes(message, format.data(), format.size());
    (detail::encode(message, args), ...);
}

/// A format that is checked against its arguments at compile time, and knows where it stands.
template <class... Args>
struct CheckedFormat {
    std::string_view text;
    Place place;

    template <std::convertible_to<std::string_view> String>
    consteval CheckedFormat(const String& format, const char* file = __builtin_FILE(),
                            int line = __builtin_LINE())
        : text(format), place{file, static_cast<u32>(line)} {
        const ArgumentType types[] = {argument_type<Args>()..., {}};
        check_format(text, types, sizeof...(Args));
    }
};

template <class... Args>
using Format = CheckedFormat<std::remove_cv_t<Args>...>;

} // namespace accel::detail
