#pragma once

#include <accel/detail/fault.hpp>

#include <span>

namespace accel {

/// A pointer and a length, checked in every build type. A bad index panics with the index, the
/// size and the line. It converts to std::span, and from any contiguous container.
template <class T>
class Span {
public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using iterator = T*;

    constexpr Span() = default;
    constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

    template <class Range>
        requires(!std::same_as<std::remove_cvref_t<Range>, Span> &&
                 std::constructible_from<std::span<T>, Range>)
    constexpr Span(Range&& range) // NOLINT(bugprone-forwarding-reference-overload)
        : Span(std::ranges::data(range), std::ranges::size(range)) {}

    [[gnu::always_inline]] constexpr T& operator[](detail::Index index) const {
        return data_[index.below(size_)];
    }

    [[nodiscard]] constexpr T* data() const { return data_; }
    [[nodiscard]] constexpr std::size_t size() const { return size_; }
    [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
    [[nodiscard]] constexpr T* begin() const { return data_; }
    [[nodiscard]] constexpr T* end() const { return data_ + size_; }

    [[nodiscard]] constexpr Span subspan(detail::Index offset, std::size_t count) const {
        return {data_ + offset.starting(count, size_), count};
    }

    /// From `offset` to the end.
    [[nodiscard]] constexpr Span subspan(detail::Index offset) const {
        return subspan(offset, offset.value < size_ ? size_ - offset.value : 0);
    }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <std::ranges::contiguous_range Range>
Span(Range&&) -> Span<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;

} // namespace accel

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<accel::Span<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_view<accel::Span<T>> = true;
