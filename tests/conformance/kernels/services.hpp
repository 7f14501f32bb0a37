// Kernels that print, fail and call the host.
#pragma once

#include <accel/kernel.hpp>

#include <array>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <tuple>

#undef NDEBUG
#include <cassert>

namespace kernels {

using accel::HostFunction;
using accel::Span;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct Sample {
    long long wide;
    double real;
    float single;
    int narrow, width, precision;
    char text[24];

    [[nodiscard]] accel::detail::i128 huge() const {
        return accel::detail::i128{wide} * wide * (narrow % 2);
    }
    [[nodiscard]] auto bits() const { return static_cast<unsigned long long>(wide); }
};

// The arguments of calls that a kernel and the host both make. Each is a line of its own.
#define CONFORMANCE_INTEGERS(s)                                                                    \
    "{0} {0:+} {0:#x} {0:#b} {0:o} {1:#X} {1:020} {2:*^{3}} {2:<+{3}}| {4} {4:#x} {5} {6:d}\n",    \
        (s).wide, (s).bits(), (s).narrow, (s).width, (s).huge(), static_cast<short>((s).narrow),   \
        (s).narrow > 0
#define CONFORMANCE_REALS(s)                                                                       \
    "{0} {1} {0:e} {1:G} {0:a} {0:+{2}.{3}f} {1:0{2}.{3}e} {0: .{3}g} {1:#.0f} {4:>{2}.{3}} "      \
    "{5}\n",                                                                                       \
        (s).real, (s).single, (s).width, (s).precision, (s).text, (s).text[0]
#define CONFORMANCE_C_INTEGERS(s)                                                                  \
    "%d %+i %05d %-*d| %.*d %#x %#o %u %hhd %hu %lld %llX %zu %c 100%%\n", (s).narrow, (s).narrow, \
        (s).narrow, (s).width, (s).narrow, (s).precision, (s).narrow,                              \
        static_cast<unsigned>((s).narrow), static_cast<unsigned>((s).narrow),                      \
        static_cast<unsigned>((s).narrow), (s).narrow, (s).narrow, (s).wide, (s).bits(),           \
        static_cast<std::size_t>((s).wide), (s).text[0]
#define CONFORMANCE_C_REALS(s)                                                                     \
    "%f %e %g %a %+*.*f %#.*G %010.2E %s %-*.*s|\n", (s).real, (s).real, (s).real, (s).real,       \
        (s).width, (s).precision, (s).real, (s).precision, (s).real,                               \
        static_cast<double>((s).single), (s).text, (s).width, (s).precision, (s).text

inline void print_samples(Span<const Sample> samples) {
    const Sample& sample = samples[accel::index()];
    accel::print(CONFORMANCE_INTEGERS(sample));
    accel::print(CONFORMANCE_REALS(sample));
}
ACCEL_KERNEL(print_samples);

inline void printf_samples(Span<const Sample> samples) {
    const Sample& sample = samples[accel::index()];
    printf(CONFORMANCE_C_INTEGERS(sample));
    std::printf(CONFORMANCE_C_REALS(sample));
}
ACCEL_KERNEL(printf_samples);

enum class Colour : unsigned char { red, green, blue };

struct Point {
    int x, y;
};

inline auto format_as(const Point& point) { return accel::formatted("<{}|{}>", point.x, point.y); }

inline void print_types(Span<const int> values, const char* no_text) {
    accel::println("{} {} {} {{}}", true, 'x', std::string_view("view"));
    accel::println("{} {}", reinterpret_cast<const void*>(0xbeef0), no_text);
    accel::println("{} {}", Colour::blue, accel::Half(1.5F));
    accel::println("{}", std::complex<double>(1.5, -2));
    accel::println("{}", accel::block_size());
    accel::println("{} {::#x}", values, values);
    accel::println("{::.1f}", std::array{0.5, 2.0});
    accel::println("{} {}", std::tuple(1, 2.5), std::optional(3));
    accel::println("{:>8} {}", Point{1, 2}, Point{-3, 4});
    accel::println();
    std::puts("puts");
    std::putchar('c');
    std::printf("%p\n", reinterpret_cast<const void*>(0xbeef0));
    accel::print("unfinished");
}
ACCEL_KERNEL(print_types);

/// `text` ends with a NUL.
inline void echo(Span<const char> text) {
    accel::println("{}", std::string_view(text.data(), text.size() - 1));
    std::printf("%s|\n", text.data());
    std::puts(text.data());
}
ACCEL_KERNEL(echo);

/// Each thread prints "THREAD N whole" for N from 0, in another way than its neighbours.
inline void print_lines(u32 count) {
    const auto thread = static_cast<u32>(accel::index());
    for (u32 n = 0; n < count; ++n) {
        if ((thread + n) % 3 == 0) {
            accel::println("{} {} whole", thread, n);
        } else if ((thread + n) % 3 == 1) {
            accel::print("{} ", thread);
            accel::print("{} ", n);
            accel::println("whole");
        } else {
            std::printf("%u %u whole\n", thread, n);
        }
    }
}
ACCEL_KERNEL(print_lines);

inline void print_and_poll(HostFunction<bool()> may_end) {
    accel::println("running");
    while (!may_end()) {
    }
}
ACCEL_KERNEL(print_and_poll);

enum class Failure {
    none,
    panic,
    assertion,
    explained,
    equal,
    unequal,
    c_assert,
    index,
    subspan,
    array_at,
    optional,
    abort
};

inline constexpr int panic_line = __LINE__ + 7;
inline constexpr int index_line = __LINE__ + 8;

[[gnu::noinline]] inline void fail(Failure how, int nine, Span<int> four) {
    const auto at = static_cast<std::size_t>(nine);
    const std::array<int, 4> array{};
    if (how == Failure::panic) {
        accel::panic("bad {} and {:.1f} in {}", nine, 2.5, "{braces}");
    } else if (how == Failure::index) {
        four[at] = 1;
    } else if (how == Failure::subspan) {
        four.subspan(2, at)[0] = 1;
    } else if (how == Failure::array_at) {
        four[0] = array.at(at);
    } else if (how == Failure::optional) {
        four[0] = (nine < 5 ? std::optional(nine) : std::nullopt).value();
    } else if (how == Failure::abort) {
        std::abort();
    }
    ACCEL_ASSERT(how != Failure::assertion);
    ACCEL_ASSERT(how != Failure::explained, "nine is {}", nine);
    ACCEL_ASSERT_EQ(nine, how == Failure::equal ? 123U : 9U);
    ACCEL_ASSERT_NE(nine * 11, how == Failure::unequal ? 99 : 0);
    assert(how != Failure::c_assert);
}

inline void fail_at(u64 victim, Failure how, int nine, Span<int> four) {
    if (accel::index() == victim) {
        fail(how, nine, four);
    }
}
ACCEL_KERNEL(fail_at);

/// Threads from `first_victim` on panic between printing and a barrier.
inline void print_then_panic(u32 lines, u32 first_victim, Span<int> passed) {
    print_lines(lines);
    if (accel::index() >= first_victim) {
        accel::panic("victim {}", accel::index());
    }
    accel::barrier();
    passed[accel::index()] = 1;
}
ACCEL_KERNEL(print_then_panic);

inline void panic_with(Span<const char> text) {
    accel::panic("{}", std::string_view(text.data(), text.size()));
}
ACCEL_KERNEL(panic_with);

inline void ask_host(HostFunction<u64(u64, u32)> ask, u32 rounds, Span<u64> sums) {
    for (u32 round = 0; round < rounds + accel::index() % 2; ++round) {
        sums[accel::index()] += ask(accel::index(), round);
    }
}
ACCEL_KERNEL(ask_host);

/// The most that a host call carries.
using Page = std::array<u32, 64>;

inline void relay(HostFunction<Page(Page)> change, HostFunction<void(char, double)> tell) {
    Page page{};
    page.front() = 1;
    page.back() = 2;
    page = change(page);
    tell(static_cast<char>(page.front()), page.back() + 0.5);
}
ACCEL_KERNEL(relay);

/// Each thread prints `width` characters and no newline.
inline void print_unfinished(u32 width) { accel::print("{:{}}", accel::index(), width); }
ACCEL_KERNEL(print_unfinished);

} // namespace kernels
