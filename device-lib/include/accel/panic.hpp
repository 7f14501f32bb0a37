// Failing in a kernel. The thread ends (on AMD, its wave) without unwinding, and the wait on the
// launch returns an Error with the message, the place, the kernel, the block and the thread.
// Called from host code, these throw accel::Exception.
#pragma once

#include <accel/detail/fault.hpp>
#include <accel/print.hpp>

namespace accel {
namespace detail {

/// False if the launch has failed already, and this thread has nothing to say.
bool begin_panic(Message& message, const char* file, u32 line);
[[noreturn]] void end_panic(Message& message);

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void panic_at(Place place, std::string_view format,
                                                     const Args&... args) {
    Message message;
    if (begin_panic(message, place.file, place.line)) {
        detail::encode_format(message, Item::format, format, args...);
    }
    end_panic(message);
}

template <bool Equal, class Left, class Right>
[[gnu::always_inline]] constexpr void assert_equality(const Left& left, const Right& right,
                                                      const char* text, Place place) {
    bool equal = false;
    if constexpr (std::integral<Left> && std::integral<Right>) {
        equal = std::cmp_equal(+left, +right);
    } else {
        equal = left == right;
    }
    if (equal != Equal) [[unlikely]] {
        detail::panic_at(place, "assertion failed: {} (left: {}, right: {})", text, left, right);
    }
}

} // namespace detail

template <class... Args>
[[noreturn]] void panic(detail::Format<Args...> format, const Args&... args) {
    detail::panic_at(format.place, format.text, args...);
}

} // namespace accel

/// Panics, in every build type, unless the condition holds. A format and its arguments may follow.
#define ACCEL_ASSERT(condition, ...)                                                               \
    (__builtin_expect(static_cast<bool>(condition), 1)                                             \
         ? void()                                                                                  \
         : ::accel::detail::panic_at({__FILE__, __LINE__},                                         \
                                     "assertion failed: {}" __VA_OPT__(": {}"),                    \
                                     #condition __VA_OPT__(, ::accel::formatted(__VA_ARGS__))))

/// As ACCEL_ASSERT, showing both values.
#define ACCEL_ASSERT_EQ(left, right)                                                               \
    ::accel::detail::assert_equality<true>(left, right, #left " == " #right, {__FILE__, __LINE__})
#define ACCEL_ASSERT_NE(left, right)                                                               \
    ::accel::detail::assert_equality<false>(left, right, #left " != " #right, {__FILE__, __LINE__})
