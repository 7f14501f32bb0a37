// A few numbers that a GPU loads or stores in one instruction.
#pragma once

#include <accel/half.hpp>
#include <accel/span.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_OPERATOR(op)                                                                  \
    friend constexpr Vector& operator op##=(Vector & left, const Vector & right) {                 \
        for (std::size_t i = 0; i < N; ++i) {                                                      \
            left.elements[i] = static_cast<T>(left.elements[i] op right.elements[i]);              \
        }                                                                                          \
        return left;                                                                               \
    }                                                                                              \
    friend constexpr Vector& operator op##=(Vector & left, T right) {                              \
        return left op## = filled(right);                                                          \
    }                                                                                              \
    friend constexpr Vector operator op(Vector left, const Vector& right) {                        \
        return left op## = right;                                                                  \
    }                                                                                              \
    friend constexpr Vector operator op(Vector left, T right) { return left op## = right; }        \
    friend constexpr Vector operator op(T left, const Vector& right) {                             \
        return filled(left) op right;                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// N elements, aligned to their size or to 16 bytes: `Vector<float, 4>{1, 2, 3, 4}`. The operators
/// +, -, * and / work on each element, with another Vector or with one T.
template <class T, std::size_t N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector {
    static_assert(N != 0 && (N & (N - 1)) == 0, "a Vector's length is a power of two");

    T elements[N];

    static constexpr Vector filled(T value) {
        Vector all{};
        for (T& element : all.elements) {
            element = value;
        }
        return all;
    }

    [[gnu::always_inline]] constexpr T& operator[](detail::Index i) { return elements[i.below(N)]; }
    [[gnu::always_inline]] constexpr const T& operator[](detail::Index i) const {
        return elements[i.below(N)];
    }
    [[nodiscard]] static constexpr std::size_t size() { return N; }
    [[nodiscard]] constexpr T* begin() { return elements; }
    [[nodiscard]] constexpr const T* begin() const { return elements; }
    [[nodiscard]] constexpr T* end() { return elements + N; }
    [[nodiscard]] constexpr const T* end() const { return elements + N; }

    ACCEL_DETAIL_OPERATOR(+)
    ACCEL_DETAIL_OPERATOR(-)
    ACCEL_DETAIL_OPERATOR(*)
    ACCEL_DETAIL_OPERATOR(/)
    friend constexpr Vector operator-(Vector vector) { return vector *= static_cast<T>(-1); }
    friend constexpr bool operator==(const Vector&, const Vector&) = default;
};

#undef ACCEL_DETAIL_OPERATOR

/// Converts each element, as static_cast does.
template <class To, class From, std::size_t N>
constexpr Vector<To, N> vector_cast(Vector<From, N> from) {
    Vector<To, N> to{};
#if defined(__NVPTX__) && ACCEL_DETAIL_SM >= 80
    if constexpr (std::is_same_v<From, float> && std::is_same_v<To, BFloat16> && N > 1) {
        if (!std::is_constant_evaluated()) {
            Vector<detail::u32, N / 2> pairs;
            for (std::size_t i = 0; i < N / 2; ++i) {
                asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
                    : "=r"(pairs.elements[i])
                    : "f"(from.elements[2 * i + 1]), "f"(from.elements[2 * i]));
            }
            return std::bit_cast<Vector<To, N>>(pairs);
        }
    }
#endif
    for (std::size_t i = 0; i < N; ++i) {
        to.elements[i] = static_cast<To>(from.elements[i]);
    }
    return to;
}

/// The same memory, N elements at a time. It panics unless the span is made of whole vectors and
/// is aligned as one. Every buffer starts so aligned.
template <std::size_t N, class T>
auto as_vectors(Span<T> span, detail::Place place = detail::Place::here()) {
    using Plain = Vector<std::remove_const_t<T>, N>;
    using Element = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
    if (span.size() % N != 0) [[unlikely]] {
        detail::fail_with(detail::Fault::partial_vector, place, span.size(), N);
    }
    if (const auto address = reinterpret_cast<std::uintptr_t>(span.data());
        address % alignof(Element) != 0) [[unlikely]] {
        detail::fail_with(detail::Fault::unaligned, place, address, alignof(Element));
    }
    return Span<Element>(reinterpret_cast<Element*>(span.data()), span.size() / N);
}

} // namespace accel

ACCEL_DETAIL_END_INLINE
