#include "fiber.hpp"

#include <accel/detail/cpu_block.hpp>

#include <sys/mman.h>

#include <atomic>
#include <new>

// Weak, so that they work when only the program is built with a sanitizer.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack,
                                                  std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_stack,
                                                   std::size_t* old_bytes);
[[gnu::weak]] void __asan_handle_no_return();
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

namespace accel::detail {
namespace {

using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;

constexpr std::size_t guard_bytes = std::size_t{64} << 10;
/// This much lies below the stack's limit, for code that does not check it: the device library,
/// the scheduler, the host's libraries and signal handlers. The guard pages are for the same code.
constexpr std::size_t reserve_bytes = std::size_t{64} << 10;
constexpr std::size_t usable_bytes = reserve_bytes + cpu_stack_bytes;
constexpr std::size_t mapping_bytes = guard_bytes + usable_bytes;

/// A guarded stack takes two of the 65,530 mappings that Linux allows a process by default, so
/// stacks beyond this many go without.
constexpr unsigned most_guards = 16384;
std::atomic<unsigned> stacks_made = 0;

bool has_asan() { return __sanitizer_start_switch_fiber != nullptr; }
bool has_tsan() { return __tsan_switch_to_fiber != nullptr; }

} // namespace

std::unique_ptr<Fiber> Fiber::make(Body body, void* argument) noexcept {
    void* const mapping = mmap(nullptr, mapping_bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
        return nullptr;
    }
    std::unique_ptr<Fiber> fiber(new (std::nothrow)
                                     Fiber(static_cast<std::byte*>(mapping), body, argument));
    if (!fiber) {
        munmap(mapping, mapping_bytes);
    }
    return fiber;
}

Fiber::Fiber(std::byte* mapping, Body body, void* argument)
    : mapping_(mapping), top_(mapping + mapping_bytes), body_(body), argument_(argument) {
    const unsigned number = stacks_made++;
    if (number < most_guards) {
        mprotect(mapping, guard_bytes, PROT_NONE);
    } else {
        // Unguarded neighbours merge, and would then be backed by huge pages.
        madvise(mapping, mapping_bytes, MADV_NOHUGEPAGE);
    }
    // Tops at one offset in their pages would all compete for the same cache sets.
    top_ -= number * 7 % 64 * 64;
}

Fiber::~Fiber() {
    if (shadow_ != nullptr) {
        __tsan_destroy_fiber(shadow_);
    }
    munmap(mapping_, mapping_bytes);
}

void Fiber::resume() {
    std::byte* const bottom = mapping_ + guard_bytes;
    if (context_ == nullptr) {
        context_ = make_fcontext(top_, static_cast<std::size_t>(top_ - bottom), &enter);
        if (has_tsan()) {
            // The old one still holds the abandoned calls.
            if (shadow_ != nullptr) {
                __tsan_destroy_fiber(shadow_);
            }
            shadow_ = __tsan_create_fiber(0);
        }
    }
    const auto target = context_;
    void* fake_stack = nullptr;
    if (has_asan()) {
        __sanitizer_start_switch_fiber(&fake_stack, bottom, usable_bytes);
    }
    if (has_tsan()) {
        caller_shadow_ = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(shadow_, 0);
    }
    set_stack_limit(reinterpret_cast<std::uintptr_t>(bottom + reserve_bytes));
    const Transfer back = jump_fcontext(target, this);
    set_stack_limit(0);
    if (has_asan()) {
        __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
    }
    context_ = back.data != nullptr ? back.fctx : nullptr;
}

void Fiber::suspend() { arrive(leave(this)); }

void Fiber::abandon() {
    if (has_asan()) {
        __asan_handle_no_return();
    }
    leave(nullptr);
    __builtin_unreachable();
}

void Fiber::enter(Transfer from) {
    auto& self = *static_cast<Fiber*>(from.data);
    self.arrive(from);
    self.body_(self.argument_);
}

void Fiber::arrive(Transfer from) {
    if (has_asan()) {
        __sanitizer_finish_switch_fiber(fake_stack_, &caller_stack_, &caller_stack_bytes_);
    }
    caller_ = from.fctx;
}

/// `message` is null if the fiber will not come back.
Fiber::Transfer Fiber::leave(void* message) {
    const auto target = caller_;
    if (has_asan()) {
        __sanitizer_start_switch_fiber(&fake_stack_, caller_stack_, caller_stack_bytes_);
    }
    if (has_tsan()) {
        __tsan_switch_to_fiber(caller_shadow_, 0);
    }
    return jump_fcontext(target, message);
}

} // namespace accel::detail
