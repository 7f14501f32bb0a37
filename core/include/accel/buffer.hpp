// Memory that kernels can use.
//
// A buffer knows which work uses each part of it. Work that conflicts with earlier work, on any
// stream, waits for it, and dropped memory is not reused until its work has ended.
#pragma once

#include <accel/detail/entry.hpp>
#include <accel/detail/handles.hpp>
#include <accel/span.hpp>

#include <vector>

namespace accel {

enum class Memory {
    device,
    /// Page-locked host memory, which kernels can reach and copies can overlap with.
    pinned,
    /// Moves between the host and the device on demand.
    managed,
};

/// Skips the zeroing of an allocation.
inline constexpr struct Uninitialized {
} uninitialized;

template <class T>
class View;

namespace detail {

/// A null stream makes these wait.
Result<> copy(const Stream* stream, Bytes from, Bytes to, std::size_t element_size);
Result<> fill(const Stream* stream, Bytes to, const void* value, std::size_t element_size);

Result<OwnedBytes> part_of(const OwnedBytes& whole, std::size_t offset, std::size_t count,
                           std::size_t element_size);
/// Notes that work which accel cannot see may use the allocation.
void expose(Allocation* allocation) noexcept;
Result<void*> host_address(Bytes bytes);
Error host_out_of_memory(std::size_t bytes);

/// What Buffer and View share. `Read` is the element as a const handle gives it.
template <class T, class Read>
class Elements {
    static_assert(Plain<T>, "device memory holds trivially copyable types");

public:
    using value_type = std::remove_const_t<T>;

    [[nodiscard]] std::size_t size() const noexcept { return state_.size / sizeof(T); }
    [[nodiscard]] bool empty() const noexcept { return state_.size == 0; }

    /// `count` elements from `offset`.
    Result<View<T>> view(std::size_t offset, std::size_t count) { return part<T>(offset, count); }
    Result<View<Read>> view(std::size_t offset, std::size_t count) const {
        return part<Read>(offset, count);
    }

    /// Waits for the work that writes these elements, and returns a copy of them. If they derive
    /// from a kernel that failed, and that failure is yet to be returned, this returns it instead.
    Result<std::vector<value_type>> download() const {
        static_assert(!std::is_same_v<value_type, bool>,
                      "std::vector<bool> is packed: accel::copy into an array of bool");
        std::vector<value_type> values;
        if (!resize(values)) {
            return host_out_of_memory(state_.size);
        }
        ACCEL_TRY(copy(nullptr, state_.borrow(), {nullptr, values.data(), state_.size}, sizeof(T)));
        return values;
    }

    /// Waits for the work that uses these elements, and gives the host direct access to them. For
    /// pinned, managed and registered memory. It returns a kernel's failure as download() does.
    Result<std::span<T>> host_span() { return on_host<T>(); }
    Result<std::span<Read>> host_span() const { return on_host<Read>(); }

    /// The address that kernels and vendor libraries use. Work that reaches memory through it is
    /// not ordered for you, but the memory still outlives all work on the device's streams.
    [[nodiscard]] T* data() noexcept { return exposed(); }
    [[nodiscard]] Read* data() const noexcept { return exposed(); }
    /// data() and size(), for a member of a struct that a kernel takes.
    [[nodiscard]] Span<T> span() noexcept { return {data(), size()}; }
    [[nodiscard]] Span<Read> span() const noexcept { return {data(), size()}; }

protected:
    Elements() = default;
    explicit Elements(OwnedBytes bytes) : state_(std::move(bytes)) {}
    Elements(const Elements&) = default;
    Elements(Elements&& other) noexcept : state_(std::exchange(other.state_, {})) {}
    Elements& operator=(const Elements&) = default;
    Elements& operator=(Elements&& other) noexcept {
        state_ = std::exchange(other.state_, {});
        return *this;
    }
    ~Elements() = default;

private:
    friend Access;

    template <class U>
    Result<View<U>> part(std::size_t offset, std::size_t count) const {
        ACCEL_TRY(auto bytes, part_of(state_, offset, count, sizeof(T)));
        return Access::make<View<U>>(std::move(bytes));
    }

    template <class U>
    Result<std::span<U>> on_host() const {
        ACCEL_TRY(void* address, host_address(state_.borrow()));
        return std::span<U>(static_cast<U*>(address), size());
    }

    [[nodiscard]] T* exposed() const noexcept {
        expose(state_.owner.get());
        return static_cast<T*>(state_.address);
    }

    bool resize(std::vector<value_type>& values) const {
#ifdef __cpp_exceptions
        try {
            values.resize(size());
        } catch (const std::bad_alloc&) {
            return false;
        }
#else
        values.resize(size());
#endif
        return true;
    }

    OwnedBytes state_;
};

} // namespace detail

/// Owns memory, and moves like a std::unique_ptr. At launch it becomes a Span<T>, a std::span<T>
/// or a T*; a const Buffer gives const elements.
template <class T>
class Buffer : public detail::Elements<T, const T> {
public:
    Buffer() = default;
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;

private:
    friend detail::Access;
    explicit Buffer(detail::OwnedBytes bytes) : detail::Elements<T, const T>(std::move(bytes)) {}
};

namespace detail {

template <class T, class Read>
T* element_pointer(Elements<T, Read>&);
template <class T, class Read>
Read* element_pointer(const Elements<T, Read>&);

/// A Buffer or a View.
template <class M>
concept DeviceRange = requires(M& memory) { detail::element_pointer(memory); };

template <class M>
struct ElementOfRange {
    using type = std::remove_reference_t<std::ranges::range_reference_t<M>>;
};

template <DeviceRange M>
struct ElementOfRange<M> {
    using type = std::remove_pointer_t<decltype(detail::element_pointer(std::declval<M&>()))>;
};

/// Either end of a copy.
template <class M>
concept Copyable =
    DeviceRange<M> || (std::ranges::contiguous_range<M> && std::ranges::sized_range<M>);

/// With its const.
template <class M>
using ElementOf = typename ElementOfRange<M>::type;
template <class M>
using ValueOf = std::remove_const_t<ElementOf<M>>;

template <Copyable M>
Bytes bytes_of(M& memory) {
    static_assert(Plain<ElementOf<M>>, "device memory holds trivially copyable types");
    if constexpr (DeviceRange<M>) {
        return Access::state(memory).borrow();
    } else {
        return {nullptr, const_cast<ValueOf<M>*>(std::ranges::data(memory)),
                std::ranges::size(memory) * sizeof(ElementOf<M>)};
    }
}

} // namespace detail

/// All or part of a Buffer, usable wherever one is. It is cheap to copy, and keeps the memory
/// alive.
template <class T>
class View : public detail::Elements<T, T> {
public:
    View() = default;

    template <detail::DeviceRange M>
        requires(std::is_convertible_v<detail::ElementOf<M> (*)[], T (*)[]> &&
                 !std::is_same_v<std::remove_cvref_t<M>, View>)
    View(M&& memory) // NOLINT(bugprone-forwarding-reference-overload)
        : detail::Elements<T, T>(detail::Access::state(memory)) {}

private:
    friend detail::Access;
    explicit View(detail::OwnedBytes bytes) : detail::Elements<T, T>(std::move(bytes)) {}
};

} // namespace accel
