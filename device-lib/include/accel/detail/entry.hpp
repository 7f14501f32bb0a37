// What ACCEL_KERNEL expands to. registry.hpp describes the scheme.
#pragma once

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

/// The most threads for which index() is within a parameter.
template <class T>
constexpr u64 indexable(const T&) {
    return ~u64{0};
}

template <class T>
constexpr u64 indexable(const Span<T>& span) {
    return span.size();
}

template <class... T>
u64 shortest_span(const Pack<T...>& arguments) {
    u64 shortest = ~u64{0};
    detail::apply(
        [&](const auto&... values) {
            ((shortest =
                  detail::indexable(values) < shortest ? detail::indexable(values) : shortest),
             ...);
        },
        arguments);
    return shortest;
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

consteval u64 hash(u64 state, const char* text, char stop = '\0') {
    for (; *text != '\0' && *text != stop; ++text) {
        state = *text == ' ' ? state : (state ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
    }
    return state;
}

/// A header is reached by many paths, so only its name counts. A source file's folder counts too,
/// because two of one name may each have a static kernel of one name.
consteval u64 kernel_key(const char* text, const char* path, u64 line) {
    const char* folder = path;
    const char* name = path;
    bool is_header = false;
    for (; *path != '\0'; ++path) {
        if (*path == '/') {
            folder = name;
            name = path + 1;
        } else if (*path == '.') {
            is_header = path[1] != 'c' || (path[2] == 'u' && path[3] == 'h');
        }
    }
    return hash(hash(0xcbf29ce484222325 + line, text), is_header ? name : folder);
}

template <u64 Key, u32 MaxThreads>
struct EntryTag {};

#if ACCEL_DETAIL_GPU

#ifdef __NVPTX__
/// The build makes each call an assumption in an entry's in-bounds variant, and removes it from the
/// entry itself.
extern "C" void accel_holds_in_bounds(bool condition) noexcept;
#else
inline void accel_holds_in_bounds(bool) noexcept {}
#endif

/// A class, because newer releases of clang refuse the attribute on a function template.
template <auto F, class Tag, class Arguments>
struct Entry {
    ACCEL_DETAIL_ENTRY [[gnu::used]] static void run(const Arguments arguments,
                                                     const LaunchHeader header) {
        if (const u64 index = target::index(); index < header.threads) {
            target::await_earlier_work();
            detail::apply(
                [&](const auto&... values) {
                    (accel_holds_in_bounds(index < detail::indexable(values)), ...);
                },
                arguments);
            target::enter(header);
            detail::apply([](const auto&... values) { [[clang::always_inline]] F(values...); },
                          arguments);
        }
    }
};

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(::accel::detail::is_kept(                                                        \
        &::accel::detail::Entry<__VA_ARGS__, ::accel::detail::EntryTag<key, max_threads>,          \
                                ::accel::detail::ArgumentsOf<__VA_ARGS__>>::run))

#else

/// Tells apart kernels whose keys are equal but whose namespaces are not. Compilers spell template
/// arguments differently from one file to the next, so it stops at the first.
template <auto F>
consteval u64 name_hash() {
    return hash(0, __PRETTY_FUNCTION__, '<');
}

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
    friend constexpr auto key_of(Function);
};

template <u64 Key, u64 Name>
struct Identity {
    friend constexpr auto record_of(Identity);
};
#pragma GCC diagnostic pop

template <auto F, u64 Key>
struct Declare {
    using Arguments = ArgumentsOf<F>;
    friend constexpr auto key_of(Function<F>) { return Key; }
};

#if ACCEL_HOST

template <u64 Key, u64 Name>
[[gnu::visibility("default")]] const KernelRecord& added_by_accel_add_kernels() noexcept;

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(sizeof(::accel::detail::Declare<__VA_ARGS__, key>) != 0)

#else

extern const KernelFile this_kernel_file;

/// See CpuKernel::fail.
void fail_launch(const CpuBlock& block, Fault fault, u64 a) noexcept;

template <auto F>
void run_threads(const CpuBlock& block, const void* bytes, u64 begin, const u64& end) {
    const auto arguments = *static_cast<const ArgumentsOf<F>*>(bytes);
    target::CpuThread& thread = target::this_thread();
    thread.block = &block;
    for (u64 index = begin; index < end; ++index) {
        thread.index = index;
        detail::apply([](const auto&... values) { F(values...); }, arguments);
    }
}

template <std::size_t N>
struct Name {
    char text[N]{};
    consteval Name(const char (&from)[N]) {
        for (std::size_t i = 0; i < N; ++i) {
            text[i] = from[i];
        }
    }
};

/// Protected, so that a shared library runs its own kernel even if another has one of that key.
template <u64 Key, u64 Name>
[[gnu::used, gnu::visibility("protected")]] const KernelRecord&
added_by_accel_add_kernels() noexcept {
    return *record_of(Identity<Key, Name>{});
}

template <auto F, u64 Key, u32 MaxThreads, Name Text>
struct Define {
    static constexpr auto name = Text;
    static constexpr KernelRecord record{Key,
                                         name.text,
                                         MaxThreads,
                                         &this_kernel_file,
                                         {&run_threads<F>, sizeof(ArgumentsOf<F>), &fail_launch}};
    static constexpr auto exported = &added_by_accel_add_kernels<Key, name_hash<F>()>;
    friend constexpr auto record_of(Identity<Key, name_hash<F>()>) { return &record; }
};

#define ACCEL_DETAIL_DECLARE(key, max_threads, name, ...)                                          \
    static_assert(::accel::detail::is_kept(                                                        \
        ::accel::detail::Define<__VA_ARGS__, key, max_threads, name>::exported))

#endif
#endif

/// Taking a template's address instantiates it, and `used` then keeps it.
template <class F>
consteval bool is_kept(F*) {
    return true;
}

} // namespace accel::detail

#define ACCEL_DETAIL_KERNEL(max_threads, name, ...)                                                \
    ACCEL_DETAIL_DECLARE((::accel::detail::kernel_key(name, __FILE__, __LINE__)), (max_threads),   \
                         name, (__VA_ARGS__))
