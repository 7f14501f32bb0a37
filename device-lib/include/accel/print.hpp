// Printing, in {fmt}'s syntax, checked at compile time.
//
// Text goes to the host's standard output, or to Device::set_print_sink. Nothing is lost, a line
// stays whole even when several calls make it up, and each thread's lines keep their order.
#pragma once

#include <accel/detail/message.hpp>

namespace accel {
namespace detail {

template <class... Args>
void print_item(Item item, std::string_view format, const Args&... args) {
    Message message;
    detail::encode_format(message, item, format, args...);
    end_text(message);
}

template <class Write>
struct Formatted {
    using IsFormatted = void;
    Write write;
};

} // namespace detail

template <class... Args>
void print(detail::Format<Args...> format, const Args&... args) {
    detail::print_item(detail::Item::format, format.text, args...);
}

template <class... Args>
void println(detail::Format<Args...> format, const Args&... args) {
    detail::print_item(detail::Item::line, format.text, args...);
}

inline void println() { accel::println(""); }

/// A copy of the arguments that prints as a string. It makes your own type printable:
///
///     auto format_as(const Point& p) { return accel::formatted("({}, {})", p.x, p.y); }
template <class... Args>
auto formatted(detail::Format<Args...> format, const Args&... args) {
    auto write = [text = format.text, args...](detail::Message& message) {
        detail::encode_format(message, detail::Item::format, text, args...);
    };
    return detail::Formatted<decltype(write)>{write};
}

} // namespace accel
