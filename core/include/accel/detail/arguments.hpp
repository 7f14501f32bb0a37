// Turning a launch's arguments into a kernel's parameters.
#pragma once

#include <accel/buffer.hpp>
#include <accel/detail/callable.hpp>
#include <accel/host_function.hpp>
#include <accel/span_nd.hpp>

#include <limits>
#include <new>
#include <utility>

namespace accel::detail {

/// A callable behind a HostFunction.
struct HostCallable {
    u32 number = 0;
    u32 request_words = 0;
    u32 reply_words = 0;
    Callable<void(const void* request, void* reply)> call;
};

u32 next_host_function_number() noexcept;

/// An address that an argument carries, and that no buffer stands behind.
struct RawAddress {
    enum class Kind : unsigned char {
        /// The start of a span's elements, which the kernel surely means to use.
        elements,
        /// A pointer to numbers, which it very likely does.
        numbers,
        /// Any other pointer, which may only be a token.
        opaque,
    };

    const void* address;
    u32 argument;
    Kind kind;
};

/// A number that its parameter's type cannot hold.
struct Misfit {
    long double value;
    long double lowest;
    long double highest;
    u32 argument;
};

/// What one launch's arguments borrow and own. Arguments are numbered from 1.
struct Bindings {
    /// It has room for one more, which core may use.
    BufferUse* buffers;
    HostCallable* callables;
    RawAddress* addresses;
    Misfit* misfit;
    u32 buffer_count = 0;
    u32 callable_count = 0;
    u32 address_count = 0;
    u32 argument = 0;
    bool has_misfit = false;
};

/// The parameter types that a buffer can become.
template <class P>
struct MemoryParameter {
    static constexpr bool is_memory = false;
    static constexpr bool is_slice = false;
};

template <class T>
struct MemoryParameter<T*> {
    static constexpr bool is_memory = true;
    static constexpr bool is_slice = false;
    using Element = T;
    static T* make(void* address, std::size_t) { return static_cast<T*>(address); }
};

template <class T, class Slice>
struct SliceParameter {
    static constexpr bool is_memory = true;
    static constexpr bool is_slice = true;
    using Element = T;
    static Slice make(void* address, std::size_t size) { return {static_cast<T*>(address), size}; }
};

template <class T>
struct MemoryParameter<Span<T>> : SliceParameter<T, Span<T>> {};
template <class T>
struct MemoryParameter<std::span<T>> : SliceParameter<T, std::span<T>> {};

/// A ViewND or a Texture, whose own header turns it into a parameter.
template <class A>
concept Shaped = requires { typename std::remove_cvref_t<A>::IsShaped; };

template <class P, class A>
struct ShapedParameter {
    static constexpr bool fits = false;
};

/// The most buffers that one parameter can stand for.
template <class P>
inline constexpr std::size_t buffers_in = 1;
template <class F>
inline constexpr std::size_t buffers_in<Captured<F>> = Captured<F>::max_views;

template <class P>
struct HostParameter {
    static constexpr bool is_function = false;
};

template <class R, class... Parameters>
struct HostParameter<HostFunction<R(Parameters...)>> {
    static constexpr bool is_function = true;

    template <class F>
    static constexpr bool accepts =
        std::is_invocable_r_v<R, std::decay_t<F>&, const std::remove_cvref_t<Parameters>&...>;

    template <class F>
    static HostFunction<R(Parameters...)> bind(F function, Bindings& bindings) {
        using Request = Pack<std::remove_cvref_t<Parameters>...>;
        const u32 number = next_host_function_number();
        auto call = [target = std::move(function)](const void* request, void* reply) mutable {
            const Request& values = *std::launder(static_cast<const Request*>(request));
            if constexpr (std::is_void_v<R>) {
                static_cast<void>(reply);
                static_cast<void>(detail::apply(target, values));
            } else {
                ::new (reply) R(detail::apply(target, values));
            }
        };
        bindings.callables[bindings.callable_count++] = {number, call_words<Request>, call_words<R>,
                                                         std::move(call)};
        return std::bit_cast<HostFunction<R(Parameters...)>>(number);
    }
};

// A static_assert's message is fixed, but a compiler prints the condition that failed. These spell
// it as `argument_is_right<AtPosition<2>, Given<double>, Wanted<int>, false>`.
template <std::size_t>
struct AtPosition;
template <class>
struct Given;
template <class>
struct Wanted;
template <class Where, class Argument, class Parameter, bool Fits>
inline constexpr bool argument_is_right = Fits;

template <std::size_t GivenCount, std::size_t WantedCount>
inline constexpr bool given_count_is_wanted = GivenCount == WantedCount;

/// Says in one line why argument number N cannot be passed.
template <std::size_t N, class P, class A>
consteval bool check_argument() {
    using Value = std::remove_cvref_t<A>;
    using Type = std::remove_reference_t<A>;
    if constexpr (HostParameter<P>::is_function) {
        constexpr bool fits = HostParameter<P>::template accepts<A>;
        static_assert(argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, fits>,
                      "this callable does not match the kernel's HostFunction signature");
        return fits;
    } else if constexpr (is_captured<P>) {
        return true;
    } else if constexpr (Shaped<A>) {
        constexpr bool fits = ShapedParameter<P, Value>::fits;
        static_assert(
            argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, fits>,
            "a ViewND becomes a Span2D, a Span3D or a SpanND, and a Texture a TextureSpan, "
            "of its own rank and element type, which may gain a const");
        return fits;
    } else if constexpr (DeviceRange<A> && MemoryParameter<P>::is_memory) {
        using Element = typename MemoryParameter<P>::Element;
        constexpr bool same =
            std::is_void_v<Element> || std::is_same_v<std::remove_cv_t<Element>, ValueOf<A>>;
        constexpr bool writable = std::is_const_v<Element> || !std::is_const_v<ElementOf<A>>;
        static_assert(argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, same>,
                      "this buffer's element type is not the kernel parameter's");
        static_assert(argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, writable>,
                      "a const buffer is passed where the kernel may write");
        return same && writable;
    } else if constexpr (MemoryParameter<P>::is_memory &&
                         (std::ranges::range<A> && !std::ranges::borrowed_range<Value>)) {
        static_assert(argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, false>,
                      "a kernel cannot reach a host container: pass a buffer, such as "
                      "device.upload(container)");
        return false;
    } else {
        constexpr bool fraction_lost = std::is_floating_point_v<Value> && std::is_integral_v<P>;
        constexpr bool fits = std::is_convertible_v<A, P> && !fraction_lost;
        static_assert(argument_is_right<AtPosition<N>, Given<Type>, Wanted<P>, fits>,
                      "this argument does not convert to the kernel's parameter");
        return fits;
    }
}

template <class... P, class... A, std::size_t... I>
consteval bool check_arguments(Pack<P...>*, Pack<A*...>*, std::index_sequence<I...>) {
    if constexpr (sizeof...(P) != sizeof...(A)) {
        static_assert(given_count_is_wanted<sizeof...(A), sizeof...(P)>,
                      "the kernel takes another number of arguments");
        return false;
    } else {
        return (check_argument<I + 1, P, A&>() && ...);
    }
}

template <class Parameters, class... A>
inline constexpr bool arguments_fit =
    check_arguments(static_cast<Parameters*>(nullptr),
                    static_cast<Pack<std::remove_reference_t<A>*...>*>(nullptr),
                    std::index_sequence_for<A...>());

/// The first element that a span reaches, or null if it reaches none.
template <class T>
const volatile void* first_element(const Span<T>& span) {
    return span.empty() ? nullptr : span.data();
}

template <class T, std::size_t Extent>
const volatile void* first_element(const std::span<T, Extent>& span) {
    return span.empty() ? nullptr : span.data();
}

template <class T>
const volatile void* first_element(const Span2D<T>& span) {
    return span.rows() == 0 || span.columns() == 0 ? nullptr : &span(0, 0);
}

template <class T>
const volatile void* first_element(const Span3D<T>& span) {
    return span.planes() == 0 || span.rows() == 0 || span.columns() == 0 ? nullptr : &span(0, 0, 0);
}

template <class P>
void note_address(const P& parameter, Bindings& bindings) {
    const auto note = [&](const volatile void* address, RawAddress::Kind kind) {
        if (address != nullptr) {
            bindings.addresses[bindings.address_count++] = {const_cast<const void*>(address),
                                                            bindings.argument, kind};
        }
    };
    if constexpr (std::is_pointer_v<P>) {
        note(parameter, std::is_arithmetic_v<std::remove_pointer_t<P>> ? RawAddress::Kind::numbers
                                                                       : RawAddress::Kind::opaque);
    } else if constexpr (requires { detail::first_element(parameter); }) {
        note(detail::first_element(parameter), RawAddress::Kind::elements);
    } else if constexpr (requires { typename P::IsSpanND; }) {
        note(parameter.size() != 0 ? Access::state(parameter) : nullptr,
             RawAddress::Kind::elements);
    }
}

/// Whether a conversion kept a number, but for rounding. A byte's sign is not part of its value,
/// and a bool only asks whether the number is zero. A negative number for an unsigned parameter is
/// how C++ writes a mask or passes a seed, so it need only keep its bits.
template <class P, class A>
constexpr bool keeps_value(const A& argument, const P& parameter) {
    if constexpr (std::is_enum_v<A> && std::is_integral_v<P>) {
        return detail::keeps_value(static_cast<std::underlying_type_t<A>>(argument), parameter);
    } else if constexpr (std::is_integral_v<A> && std::is_integral_v<P> &&
                         !std::is_same_v<P, bool> && sizeof(A) + sizeof(P) > 2) {
        if constexpr (std::is_signed_v<A> && std::is_unsigned_v<P>) {
            if (argument < 0) {
                return static_cast<std::make_signed_t<P>>(parameter) == argument;
            }
        }
        return static_cast<A>(parameter) == argument && (parameter > P{}) == (argument > A{});
    } else if constexpr (std::is_floating_point_v<A> && std::is_floating_point_v<P> &&
                         sizeof(P) < sizeof(A)) {
        return __builtin_isinf(parameter) == __builtin_isinf(argument);
    } else {
        return true;
    }
}

template <class P, class A>
P bind_argument(A&& argument, Bindings& bindings) {
    ++bindings.argument;
    if constexpr (HostParameter<P>::is_function) {
        return HostParameter<P>::bind(std::forward<A>(argument), bindings);
    } else if constexpr (is_captured<P>) {
        return P(argument, bindings.buffers + bindings.buffer_count, bindings.buffer_count);
    } else if constexpr (Shaped<A>) {
        return ShapedParameter<P, std::remove_cvref_t<A>>::bind(
            argument, bindings.buffers[bindings.buffer_count++]);
    } else if constexpr (DeviceRange<A>) {
        const Bytes bytes = bytes_of(argument);
        const bool writes = !std::is_const_v<typename MemoryParameter<P>::Element>;
        bindings.buffers[bindings.buffer_count++] = {bytes, writes ? Use::update : Use::read};
        return MemoryParameter<P>::make(bytes.address, argument.size());
    } else {
        using Value = std::remove_cvref_t<A>;
        P parameter = static_cast<P>(argument);
        if constexpr (std::is_arithmetic_v<P> &&
                      (std::is_arithmetic_v<Value> || std::is_enum_v<Value>)) {
            if (!detail::keeps_value<P, Value>(Value(argument), parameter) &&
                !std::exchange(bindings.has_misfit, true)) [[unlikely]] {
                *bindings.misfit = {static_cast<long double>(argument),
                                    static_cast<long double>(std::numeric_limits<P>::lowest()),
                                    static_cast<long double>(std::numeric_limits<P>::max()),
                                    bindings.argument};
            }
        } else {
            detail::note_address(parameter, bindings);
        }
        return parameter;
    }
}

/// Converts the arguments, and returns `use(values, bindings)`.
template <class... P, class F, class... A>
Result<> with_arguments(Pack<P...>*, const F& use, A&&... arguments) {
    if constexpr (arguments_fit<Pack<P...>, A...>) {
        // Not initialised, because clearing it is slow enough to show in a launch.
        alignas(BufferUse) std::byte room[(1 + ... + buffers_in<P>)*sizeof(BufferUse)];
        auto* const buffers = std::launder(reinterpret_cast<BufferUse*>(room));
        HostCallable callables[(1 + ... + HostParameter<P>::is_function)];
        RawAddress addresses[sizeof...(P) + 1];
        Misfit misfit;
        Bindings bindings{buffers, callables, addresses, &misfit};
        const Pack<P...> values{detail::bind_argument<P>(std::forward<A>(arguments), bindings)...};
        return use(values, bindings);
    } else {
        __builtin_unreachable();
    }
}

} // namespace accel::detail
