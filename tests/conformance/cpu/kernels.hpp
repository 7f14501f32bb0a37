// Kernels that use up a stack, or that wait inside the initialiser of a static.
#pragma once

#include <accel/kernel.hpp>

#include <cstdarg>

/// Writes to both ends of the memory, in a way that the optimiser cannot drop.
[[gnu::noinline]] inline void touch(volatile char* bytes, std::size_t size) {
    bytes[0] = 1;
    bytes[size - 1] = 1;
}

template <std::size_t Kibibytes>
[[gnu::noinline]] void use_frame() {
    char bytes[Kibibytes << 10];
    touch(bytes, sizeof bytes);
}

/// Being variadic, this also shows that the stack checks accept such a function.
[[gnu::noinline]] inline void use_alloca(int unused, ...) {
    std::va_list arguments;
    va_start(arguments, unused);
    const auto size = va_arg(arguments, std::size_t);
    va_end(arguments);
    touch(static_cast<char*>(__builtin_alloca(size)), size);
}

template <class Step>
[[gnu::noinline]] int descend(int depth, const Step& step) {
    const volatile int kept = depth;
    step();
    return depth == 0 ? 0 : descend(depth - 1, step) + (kept == depth ? 1 : 0);
}

enum class StackUse { fitting, large_frame, huge_frame, large_alloca, recursion };

/// All threads hold a stack at once, and one of each block then uses its own as `use` says. The
/// others count themselves in `intact` if their locals have not changed.
inline void use_stack(StackUse use, accel::Span<int> intact) {
    const volatile std::uint64_t own = accel::index();
    accel::barrier();
    if (accel::thread_rank() == accel::threads_per_block() / 2) {
        if (use == StackUse::fitting) {
            use_frame<1000>();
            use_alloca(0, std::size_t{1000} << 10);
            ACCEL_ASSERT_EQ(descend(1000, [] {}), 1000);
        } else if (use == StackUse::large_frame) {
            use_frame<1088>();
        } else if (use == StackUse::huge_frame) {
            use_frame<50'000>();
        } else if (use == StackUse::large_alloca) {
            use_alloca(0, std::size_t{1088} << 10);
        } else {
            accel::atomic_add(intact[0], descend(100'000'000, [] {}));
        }
    }
    accel::barrier();
    accel::atomic_add(intact[0], own == accel::index() ? 1 : 0);
}
ACCEL_KERNEL(use_stack);

/// Overflows its stack while it uses the services, whose tickets it must not take to its end.
inline void descend_with_services(accel::HostFunction<void()> call, int depth) {
    descend(depth, [&] {
        char padding[2000];
        touch(padding, sizeof padding);
        accel::println("down");
        call();
    });
}
ACCEL_KERNEL(descend_with_services);

/// Tells the host that it has started, and waits for its word to go on.
inline int handshake(int* flags) {
    accel::atomic_add(flags[0], 1, accel::Order::release);
    while (accel::atomic_load(flags[1], accel::Order::acquire) == 0) {
        accel::pause(200'000);
    }
    return 42;
}

/// Keeps a stack for each of the block's threads until the host lets it go.
inline void hold_stacks(int* flags) {
    accel::barrier();
    if (accel::thread_rank() == 0) {
        handshake(flags);
    }
}
ACCEL_KERNEL(hold_stacks);

inline void wait_in_static(int* flags, int* out) {
    static const int kept = handshake(flags);
    *out = kept;
}
ACCEL_KERNEL(wait_in_static);

inline void barrier_in_static(int* out) {
    static const int kept = (accel::barrier(), 42);
    *out = kept;
}
ACCEL_KERNEL(barrier_in_static);

/// host_code.cpp defines these, so they are host code.
void mirror_in_block(accel::Span<int> out);
void require_even(int number);

inline void call_host_code(accel::Span<int> out, int number) {
    require_even(number);
    mirror_in_block(out);
}
ACCEL_KERNEL(call_host_code);
