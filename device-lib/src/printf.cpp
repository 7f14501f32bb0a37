// The printing functions of <cstdio>. The text's length is known only to the host, so printf
// returns 0.
#include "message.hpp"
#include "runtime.hpp"

#include <accel/print.hpp>

namespace {

[[gnu::noinline]] int print_c_format(const char* format, std::va_list arguments) {
    accel::detail::Message message;
    accel::detail::put_c_format(message, format, arguments);
    accel::detail::end_text(message);
    return 0;
}

} // namespace

extern "C" {

ACCEL_DETAIL_GPU_INLINE int vprintf(const char* format, std::va_list arguments) {
    return print_c_format(format, arguments);
}

int printf(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    const int result = print_c_format(format, arguments);
    va_end(arguments);
    return result;
}

int puts(const char* text) {
    accel::println("{}", text);
    return 0;
}

int putchar(int character) {
    accel::print("{}", static_cast<char>(character));
    return static_cast<unsigned char>(character);
}

} // extern "C"
