// How a lambda's captures cross to a device.
//
// No program can list a closure's members, but copying the closure copies each of them. So a launch
// makes a copy while `captured_views` is set. Each View then reports its memory, and its copy owns
// nothing and can be indexed, which makes the whole copy plain bytes.
#pragma once

#include <accel/detail/entry.hpp>
#include <accel/detail/handles.hpp>

#include <new>

/// A call that starts with this is inlined, so that a loop or a variant can lose the callee's
/// checks.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define ACCEL_DETAIL_INLINED [[clang::always_inline]]
#else
#define ACCEL_DETAIL_INLINED
#endif

namespace accel::detail {

#if ACCEL_DETAIL_HAS_MARKERS

inline bool is_capturing() { return false; }
inline void report_view(BufferUse /*view*/) {}

#else

struct CapturedViews;
extern __thread CapturedViews* captured_views;

/// While it lives, the Views that this thread copies report here.
struct CapturedViews {
    CapturedViews(BufferUse* room, std::size_t size) : next(room), end(room + size) {
        captured_views = this;
    }
    CapturedViews(const CapturedViews&) = delete;
    CapturedViews& operator=(const CapturedViews&) = delete;
    ~CapturedViews() { captured_views = nullptr; }

    BufferUse* next;
    BufferUse* end;
};

inline bool is_capturing() {
    return captured_views != nullptr && captured_views->next != captured_views->end;
}
inline void report_view(BufferUse view) { *captured_views->next++ = view; }

#endif

/// A function object that holds Views, as a kernel's parameter.
template <class F>
class Captured {
public:
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    static constexpr std::size_t max_views = sizeof(F) / sizeof(OwnedBytes);

    /// Writes up to max_views reports from `views` on, and adds their number to `count`.
    Captured([[maybe_unused]] const F& function, [[maybe_unused]] BufferUse* views,
             [[maybe_unused]] u32& count) {
#if !ACCEL_DETAIL_HAS_MARKERS
        CapturedViews room(views, max_views);
        ::new (static_cast<void*>(bytes_)) F(function);
        count += static_cast<u32>(room.next - views);
#endif
    }

    template <class... Args>
    [[gnu::always_inline]] decltype(auto) operator()(Args&&... args) const {
        const F& function = *reinterpret_cast<const F*>(bytes_);
        ACCEL_DETAIL_INLINED return function(static_cast<Args&&>(args)...);
    }

private:
    alignas(F) std::byte bytes_[sizeof(F)];
};

/// The parameter through which a kernel gets a function object.
template <class F>
using Crossing = std::conditional_t<Plain<F>, F, Captured<F>>;

template <class F>
struct ZeroBytes {
    unsigned char bytes[sizeof(F)]{};
};

/// Only such a type can be made of bytes at compile time.
template <class F>
concept HoldsNoAddress = std::is_trivially_copyable_v<F> && requires {
    typename std::bool_constant<(static_cast<void>(__builtin_bit_cast(F, ZeroBytes<F>{})), true)>;
};

/// What a compiler alone can tell of a bad capture. Where accel-cc reads the file, it finds them
/// all and names them.
template <class F>
consteval bool check_captures() {
    static_assert(std::is_nothrow_copy_constructible_v<F>,
                  "this lambda captures a container, or something else whose copy is not noexcept: "
                  "capture a View of a buffer, by value");
    // A closure with a reference is all of these, and hardly any other is.
    constexpr bool has_references = std::is_trivially_copyable_v<F> && !HoldsNoAddress<F> &&
                                    !std::is_copy_assignable_v<F> && !std::is_standard_layout_v<F>;
    static_assert(!has_references, "this lambda captures by reference: capture by value, with [=]");
    return true;
}

template <class P>
inline constexpr bool is_captured = false;
template <class F>
inline constexpr bool is_captured<Captured<F>> = true;

} // namespace accel::detail
