// The ways in which the C and C++ libraries fail. Each becomes a panic.
#include "prelude.hpp"

#include "message.hpp"
#include "runtime.hpp"

#include <accel/panic.hpp>

#include <bits/functexcept.h>
#include <exception>

namespace accel::detail {
namespace {

[[noreturn]] void panic_with(const char* text) { panic_at(nowhere, "{}", text); }

[[noreturn]] void panic_with(const char* exception, const char* what) {
    panic_at(nowhere, "{}: {}", exception, what);
}

[[noreturn]] void fail_assertion(const char* condition, const char* file, u32 line) {
    panic_at({file, line}, "assertion failed: {}", condition);
}

} // namespace

void panic_in_library(const char* exception) {
    const std::string_view text(exception);
    panic_at(nowhere, "std::{}", std::string_view(exception, text.find('(')));
}

} // namespace accel::detail

using accel::detail::panic_with;

extern "C" {

[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                const char* /*function*/) noexcept {
    accel::detail::fail_assertion(condition, file, line);
}

[[gnu::noreturn]] void abort() noexcept { panic_with("abort was called"); }
[[noreturn]] void __cxa_pure_virtual() { panic_with("a pure virtual function was called"); }
[[noreturn]] void __cxa_deleted_virtual() { panic_with("a deleted virtual function was called"); }
[[noreturn]] void __cxa_throw_bad_array_new_length() { panic_with("std::bad_array_new_length"); }

} // extern "C"

namespace std {

void terminate() noexcept { panic_with("std::terminate was called"); }

[[gnu::noreturn]] void __glibcxx_assert_fail(const char* file, int line, const char* /*function*/,
                                             const char* condition) noexcept {
    accel::detail::fail_assertion(condition != nullptr ? condition : "in the standard library",
                                  file != nullptr ? file : "", static_cast<unsigned>(line));
}

void __throw_bad_exception() { panic_with("std::bad_exception"); }
void __throw_bad_alloc() { panic_with("std::bad_alloc"); }
void __throw_bad_array_new_length() { panic_with("std::bad_array_new_length"); }
void __throw_bad_cast() { panic_with("std::bad_cast"); }
void __throw_bad_typeid() { panic_with("std::bad_typeid"); }
void __throw_bad_function_call() { panic_with("std::bad_function_call"); }
void __throw_logic_error(const char* what) { panic_with("std::logic_error", what); }
void __throw_domain_error(const char* what) { panic_with("std::domain_error", what); }
void __throw_invalid_argument(const char* what) { panic_with("std::invalid_argument", what); }
void __throw_length_error(const char* what) { panic_with("std::length_error", what); }
void __throw_out_of_range(const char* what) { panic_with("std::out_of_range", what); }
void __throw_runtime_error(const char* what) { panic_with("std::runtime_error", what); }
void __throw_range_error(const char* what) { panic_with("std::range_error", what); }
void __throw_overflow_error(const char* what) { panic_with("std::overflow_error", what); }
void __throw_underflow_error(const char* what) { panic_with("std::underflow_error", what); }
void __throw_ios_failure(const char* what) { panic_with("std::ios_base::failure", what); }
void __throw_ios_failure(const char* what, int /*code*/) { __throw_ios_failure(what); }

void __throw_system_error(int code) {
    accel::detail::panic_at(accel::detail::nowhere, "std::system_error: code {}", code);
}

void __throw_future_error(int code) {
    accel::detail::panic_at(accel::detail::nowhere, "std::future_error: code {}", code);
}

void __throw_out_of_range_fmt(const char* format, ...) {
    using namespace accel::detail;
    Message message;
    if (begin_panic(message, nowhere.file, nowhere.line)) {
        constexpr std::string_view outer = "std::out_of_range: {}";
        put(message, Item::format, outer.size() << 8 | 1);
        put_bytes(message, outer.data(), outer.size());
        std::va_list arguments;
        va_start(arguments, format);
        put_c_format(message, format, arguments);
        va_end(arguments);
    }
    end_panic(message);
}

} // namespace std
