// What a Kernel's signature tells core of each parameter, to be checked against the code.
#pragma once

#include <accel/detail/arguments.hpp>
#include <accel/detail/registry.hpp>
#include <accel/half.hpp>

namespace accel {

template <class T, std::size_t N>
class SpanND;

namespace detail {

struct Parameter {
    std::uint32_t size;
    std::uint32_t alignment;
    /// May be one parameter of a foreign image, or two: a pointer, then a length.
    bool is_slice;
    /// It is a pointer or any kind of span. The rest then describe an element, and else the value.
    bool leads_to_elements;
    bool is_const;
    std::uint32_t element_bytes;
    NumberKind number;
};

template <class P>
struct ElementIn {
    using Type = P;
};
template <class P>
    requires MemoryParameter<P>::is_memory
struct ElementIn<P> {
    using Type = typename MemoryParameter<P>::Element;
};
template <class T>
struct ElementIn<Span2D<T>> : ElementIn<T*> {};
template <class T>
struct ElementIn<Span3D<T>> : ElementIn<T*> {};
template <class T, std::size_t N>
struct ElementIn<SpanND<T, N>> : ElementIn<T*> {};

template <class T>
inline constexpr NumberKind number_kind =
    std::is_same_v<T, bool>                                  ? NumberKind::boolean
    : std::is_same_v<T, BFloat16>                            ? NumberKind::bfloat
    : std::is_floating_point_v<T> || std::is_same_v<T, Half> ? NumberKind::floating
    : std::is_signed_v<T>                                    ? NumberKind::signed_integer
    : std::is_unsigned_v<T>                                  ? NumberKind::unsigned_integer
                                                             : NumberKind::none;

/// 0 for void, and for a type that is only declared.
template <class T>
consteval std::uint32_t known_size() {
    if constexpr (requires {
                      requires !std::is_void_v<T>;
                      sizeof(T);
                  }) {
        return sizeof(T); // NOLINT(bugprone-sizeof-expression): a pointer's own size
    } else {
        return 0;
    }
}

template <class P>
consteval Parameter describe_parameter() {
    using Element = typename ElementIn<P>::Type;
    return {known_size<P>(),
            alignof(P),
            MemoryParameter<P>::is_slice,
            !std::is_same_v<Element, P>,
            std::is_const_v<Element>,
            known_size<Element>(),
            number_kind<std::remove_cv_t<Element>>};
}

} // namespace detail
} // namespace accel
