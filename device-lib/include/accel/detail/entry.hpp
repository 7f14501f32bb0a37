// What ACCEL_KERNEL expands to. registry.hpp describes the scheme.
#pragma once

#include <accel/detail/identity.hpp>
#include <accel/detail/registry.hpp>
#include <accel/detail/target.hpp>
#include <accel/span.hpp>

#include <type_traits>

namespace accel::detail {

/// Can cross between the host and a device as bytes.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// A tuple whose layout every compiler agrees on.
template <class... T>
struct Pack {
    Pack() = default;
};

template <class Last>
struct Pack<Last> {
    Last head;
    explicit Pack(const Last& last) : head(last) {}
};

template <class Head, class... Tail>
struct Pack<Head, Tail...> {
    Head head;
    Pack<Tail...> tail;
    explicit Pack(const Head& first, const Tail&... rest) : head(first), tail(rest...) {}
};

template <class F, class... T, class... Done>
[[gnu::always_inline]] inline decltype(auto) apply(F&& function, const Pack<T...>& pack,
                                                   const Done&... done) {
    if constexpr (sizeof...(T) == 0) {
        return function(done...);
    } else if constexpr (sizeof...(T) == 1) {
        return function(done..., pack.head);
    } else {
        return detail::apply(function, pack.tail, done..., pack.head);
    }
}

template <class T>
consteval bool check_parameter() {
    using Value = std::remove_cvref_t<T>;
    static_assert(!std::is_reference_v<T> || std::is_const_v<std::remove_reference_t<T>>,
                  "a kernel cannot write to a parameter by reference: take an accel::Span");
    static_assert(Plain<Value>, "a kernel's parameters must be trivially copyable: take an "
                                "accel::Span in place of a container");
    static_assert(!std::is_same_v<Value, long double>,
                  "long double differs between the host and a GPU: take a double");
    static_assert(!std::is_function_v<std::remove_pointer_t<Value>>,
                  "a host function's address means nothing in a kernel: take a function object, "
                  "or an accel::HostFunction");
    return true;
}

template <class F>
struct SignatureOf {
    static_assert(sizeof(F) == 0, "a kernel is a function that returns void");
};

template <bool NoExcept, class... Parameters>
struct SignatureOf<void (*)(Parameters...) noexcept(NoExcept)> {
    static_assert((check_parameter<Parameters>() && ...));
    using Arguments = Pack<std::remove_cvref_t<Parameters>...>;
};

template <auto F>
using ArgumentsOf = typename SignatureOf<decltype(F)>::Arguments;

/// Taking a template's address instantiates it, and `used` then keeps it.
template <class... T>
constexpr bool is_kept(T*...) {
    return true;
}

/// A string, as a template's argument.
template <std::size_t N>
struct Name {
    char text[N]{};
    constexpr Name(const char (&from)[N]) {
        for (std::size_t i = 0; i < N; ++i) {
            text[i] = from[i];
        }
    }
};

template <std::size_t N>
Name(const char (&)[N]) -> Name<N>;

#if ACCEL_DETAIL_HAS_MARKERS

/// Marks its caller as the entry of a kernel. accel-cc reads the calls, and removes them.
extern "C" void accel_begin_kernel(u64 key, u64 name_hash, u32 max_threads,
                                   const void* function) noexcept;

#if ACCEL_DETAIL_GPU
/// Declares an entry, whose parameter `arguments` has that type.
#define ACCEL_DETAIL_RUN(Arguments)                                                                \
    ACCEL_DETAIL_ENTRY [[gnu::used]] static void run(const Arguments arguments, const LaunchHeader)
#else
// The CPU's calling convention would spread a small Pack over registers.
#define ACCEL_DETAIL_RUN(Arguments)                                                                \
    [[gnu::used]] static void run(const Arguments& arguments, const LaunchHeader&)
#endif

/// The variants are made of what the entry itself holds, so the kernel is inlined into it.
template <auto F>
[[gnu::always_inline]] inline void call_inlined(const ArgumentsOf<F>& arguments) {
    const auto call = [](const auto&... values)
                          __attribute__((always_inline)) { [[clang::always_inline]] F(values...); };
    detail::apply(call, arguments);
}

#else

template <auto F>
void run_threads(const CpuBlock& block, const void* bytes, u64 begin, const u64& end) {
    const auto arguments = *static_cast<const ArgumentsOf<F>*>(bytes);
    CpuThread& thread = target::this_thread();
    thread.block = &block;
    for (u64 index = begin; index < end; ++index) {
        thread.index = index;
        detail::apply([](const auto&... values) { F(values...); }, arguments);
    }
}

/// accel-cc finds this type in the debug information, and in it the host's layout of the arguments.
template <u64 Key, u64 Name, class Arguments>
struct HostArguments {
    Arguments* arguments;
};

template <u64 Key, u64 Name, class Arguments>
[[gnu::used]] inline HostArguments<Key, Name, Arguments> host_arguments{};

#endif

#if ACCEL_DETAIL_HAS_MARKERS && !ACCEL_HOST

/// A class, because newer releases of clang refuse the attribute on a function template.
template <auto F, u64 Key, u32 MaxThreads>
struct Entry {
    ACCEL_DETAIL_RUN(ArgumentsOf<F>) {
        if (accel_quantity32(Quantity::is_launched) != 0) {
            accel_begin_kernel(Key, name_hash<F>(), MaxThreads, reinterpret_cast<const void*>(F));
            call_inlined<F>(arguments);
        }
    }
};

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(                                                                                 \
        ::accel::detail::is_kept(&::accel::detail::Entry<__VA_ARGS__, key, max_threads>::run))

#else

struct Declaration {
    u64 key;
    PathHashes path;
};

#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wundefined-inline"
#else
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
/// Argument-dependent lookup finds the definitions that Declare and Define add, whatever namespace
/// ACCEL_KERNEL stands in.
template <auto F>
struct Function {
    friend constexpr auto declaration_of(Function);
};

template <u64 Key, u64 Name>
struct Identity {
    friend constexpr auto record_of(Identity);
    friend constexpr auto is_noted(Identity);
};
#pragma GCC diagnostic pop

#if ACCEL_HOST

template <auto F, u64 Key, PathHashes Path>
struct Declare {
    using Arguments = ArgumentsOf<F>;
    friend constexpr auto declaration_of(Function<F>) { return Declaration{Key, Path}; }
};

template <u64 Key, u64 Name>
[[gnu::visibility("default")]] const KernelRecord& added_by_accel_add_kernels() noexcept;

/// Null unless the program has the kernel from a header with that path.
template <u64 Key, u64 Name, u64 Path>
[[gnu::weak, gnu::visibility("default")]] const KernelRecord&
added_by_accel_add_kernels_at() noexcept;

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(                                                                                 \
        sizeof(::accel::detail::Declare<__VA_ARGS__, key, ::accel::detail::PathHashes(__FILE__)>))

#else

extern const KernelFile this_kernel_file;
extern const CpuRuntime this_runtime;

/// Protected, so that a shared library runs its own kernel even if another has one of that key.
template <u64 Key, u64 Name>
[[gnu::used, gnu::visibility("protected")]] const KernelRecord&
added_by_accel_add_kernels() noexcept {
    return *record_of(Identity<Key, Name>{});
}

template <u64 Key, u64 Name, u64 Path>
[[gnu::used, gnu::visibility("protected")]] const KernelRecord&
added_by_accel_add_kernels_at() noexcept {
    return *record_of(Identity<Key, Name>{});
}

/// The variable that ACCEL_GLOBAL has declared with these arguments, if it has.
template <class Arguments>
inline constexpr CpuVariable global_of{};

/// Its instance for a variable tells `has_globals`, which is read at the file's end.
template <bool IsGlobal>
struct Note {
    friend constexpr auto is_noted(Identity<IsGlobal, 0>) { return true; }
};

template <class Noted = Identity<1, 0>>
inline constexpr bool has_globals = requires { is_noted(Noted{}); };

template <auto F, u64 Key, PathHashes Path, u32 MaxThreads, Name Text>
struct Define : Note<static_cast<bool>(global_of<ArgumentsOf<F>>)> {
    static constexpr auto name = Text;
    static constexpr u64 hash = name_hash<F>();
    static constexpr KernelRecord record{Key,
                                         hash,
                                         name.text,
                                         MaxThreads,
                                         &this_kernel_file,
                                         {&run_threads<F>, sizeof(ArgumentsOf<F>), &this_runtime},
                                         global_of<ArgumentsOf<F>>};
    static constexpr bool is_exported =
        is_kept(&added_by_accel_add_kernels<Key, hash>,
                &added_by_accel_add_kernels_at<Key, hash, Path.whole>,
                &added_by_accel_add_kernels_at<Key, hash, Path.two_folders>,
                &added_by_accel_add_kernels_at<Key, hash, Path.one_folder>,
                &host_arguments<Key, hash, ArgumentsOf<F>>);
    friend constexpr auto record_of(Identity<Key, name_hash<F>()>) { return &record; }
};

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(::accel::detail::Define<__VA_ARGS__, key, ::accel::detail::PathHashes(__FILE__), \
                                          max_threads, name>::is_exported)

#endif
#endif

} // namespace accel::detail

#define ACCEL_DETAIL_KERNEL(max_threads, name, ...)                                                \
    ACCEL_DETAIL_DECLARE((::accel::detail::kernel_key(name, __FILE__, __LINE__)), (max_threads),   \
                         name, (__VA_ARGS__))
