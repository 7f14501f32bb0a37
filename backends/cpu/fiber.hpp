// A stack of its own for a kernel's thread, so that the thread can wait or end anywhere.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <memory>

namespace accel::detail {

/// A stack on which kernel code has cpu_stack_bytes. A BlockRunner owns it, and one worker at a
/// time uses it.
class Fiber {
public:
    /// The body never returns: it suspends or abandons the fiber.
    using Body = void (*)(void* argument);

    /// Returns null when no stack can be mapped.
    static std::unique_ptr<Fiber> make(Body body, void* argument) noexcept;
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    ~Fiber();

    /// From outside: runs the fiber until it suspends or is abandoned.
    void resume();
    /// From inside: returns to resume's caller.
    void suspend();
    /// From inside: forgets the stack without unwinding. The next resume starts the body afresh.
    [[noreturn]] void abandon();

private:
    using Transfer = boost::context::detail::transfer_t;

    Fiber(std::byte* mapping, Body body, void* argument);
    static void enter(Transfer from);
    void arrive(Transfer from);
    Transfer leave(void* message);

    std::byte* mapping_;
    std::byte* top_;
    Body body_;
    void* argument_;
    /// This is null until the body starts, and again once it is abandoned.
    boost::context::detail::fcontext_t context_ = nullptr;
    boost::context::detail::fcontext_t caller_ = nullptr;

    // The rest is for the sanitizers, which must be told of each change of stack.
    void* fake_stack_ = nullptr;
    const void* caller_stack_ = nullptr;
    std::size_t caller_stack_bytes_ = 0;
    void* shadow_ = nullptr;
    void* caller_shadow_ = nullptr;
};

} // namespace accel::detail
