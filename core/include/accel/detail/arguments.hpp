// Turning a launch's arguments into a kernel's parameters.
#pragma once

#include <accel/buffer.hpp>
#include <accel/detail/callable.hpp>
#include <accel/host_function.hpp>

#include <new>

namespace accel::detail {

struct BufferUse {
    Bytes bytes;
    bool writes = false;
};

/// A callable behind a HostFunction.
struct HostCallable {
    u32 number = 0;
    u32 request_words = 0;
    u32 reply_words = 0;
    Callable<void(const void* request, void* reply)> call;
};

u32 next_host_function_number() noexcept;

/// What one launch's arguments borrow and own.
struct Bindings {
    BufferUse* buffers;
    std::size_t buffer_count = 0;
    std::vector<HostCallable> callables{};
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
        bindings.callables.push_back({number, call_words<Request>, call_words<R>, std::move(call)});
        return std::bit_cast<HostFunction<R(Parameters...)>>(number);
    }
};

/// Says in one line why an argument cannot be passed.
template <class P, class A>
consteval bool check_argument() {
    using Value = std::remove_cvref_t<A>;
    if constexpr (HostParameter<P>::is_function) {
        constexpr bool fits = HostParameter<P>::template accepts<A>;
        static_assert(fits, "this callable does not match the kernel's HostFunction signature");
        return fits;
    } else if constexpr (DeviceRange<A> && MemoryParameter<P>::is_memory) {
        using Wanted = typename MemoryParameter<P>::Element;
        constexpr bool same =
            std::is_void_v<Wanted> || std::is_same_v<std::remove_cv_t<Wanted>, ValueOf<A>>;
        constexpr bool writable = std::is_const_v<Wanted> || !std::is_const_v<ElementOf<A>>;
        static_assert(same, "this buffer's element type is not the kernel parameter's");
        static_assert(writable, "a const buffer is passed where the kernel may write");
        return same && writable;
    } else if constexpr (MemoryParameter<P>::is_memory &&
                         (std::ranges::range<A> && !std::ranges::borrowed_range<Value>)) {
        static_assert(sizeof(A) == 0, "a kernel cannot reach a host container: pass a buffer, "
                                      "such as device.upload(container)");
        return false;
    } else {
        constexpr bool fraction_lost = std::is_floating_point_v<Value> && std::is_integral_v<P>;
        constexpr bool fits = std::is_convertible_v<A, P> && !fraction_lost;
        static_assert(fits, "this argument does not convert to the kernel's parameter");
        return fits;
    }
}

template <class... P, class... A>
consteval bool check_arguments(Pack<P...>*, Pack<A*...>*) {
    if constexpr (sizeof...(P) != sizeof...(A)) {
        static_assert(sizeof...(P) == sizeof...(A), "the kernel takes another number of arguments");
        return false;
    } else {
        return (check_argument<P, A&>() && ...);
    }
}

template <class Parameters, class... A>
inline constexpr bool arguments_fit = check_arguments(
    static_cast<Parameters*>(nullptr), static_cast<Pack<std::remove_reference_t<A>*...>*>(nullptr));

template <class P, class A>
P bind_argument(A&& argument, Bindings& bindings) {
    if constexpr (HostParameter<P>::is_function) {
        return HostParameter<P>::bind(std::forward<A>(argument), bindings);
    } else if constexpr (DeviceRange<A>) {
        const Bytes bytes = bytes_of(argument);
        const bool writes = !std::is_const_v<typename MemoryParameter<P>::Element>;
        bindings.buffers[bindings.buffer_count++] = {bytes, writes};
        return MemoryParameter<P>::make(bytes.address, argument.size());
    } else {
        return static_cast<P>(argument);
    }
}

template <class... P, class... A>
Pack<P...> bind_arguments(Pack<P...>*, [[maybe_unused]] Bindings& bindings, A&&... arguments) {
    return Pack<P...>{detail::bind_argument<P>(std::forward<A>(arguments), bindings)...};
}

} // namespace accel::detail
