// Memory that kernels can use.
//
// A buffer knows which work uses each part of it. Work that conflicts with earlier work, on any
// stream, waits for it, and dropped memory is not reused until its work has ended.
#pragma once

#include <accel/detail/captures.hpp>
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
Result<> read_element(Bytes from, std::size_t index, void* to, std::size_t element_size);
Result<> resize(OwnedBytes& bytes, std::size_t count, std::size_t element_size);

template <class T>
bool make_room(std::vector<T>& values, std::size_t count) {
#ifdef __cpp_exceptions
    try {
        values.resize(count);
    } catch (const std::bad_alloc&) {
        return false;
    }
#else
    values.resize(count);
#endif
    return true;
}

template <class T, class Data, class Axes>
class Indexed;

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
        if (!detail::make_room(values, size())) {
            return host_out_of_memory(state_.size);
        }
        ACCEL_TRY(copy(nullptr, state_.borrow(), {nullptr, values.data(), state_.size}, sizeof(T)));
        return values;
    }

    /// As download(), for one element.
    Result<value_type> read(std::size_t index) const {
        alignas(T) std::byte bytes[sizeof(T)];
        ACCEL_TRY(read_element(state_.borrow(), index, bytes, sizeof(T)));
        return *std::launder(reinterpret_cast<value_type*>(bytes));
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
        if (Allocation* const owner = state_.owner.get()) {
            expose(owner);
        }
        return static_cast<T*>(state_.address);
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

    /// Moves to new memory of the same kind, which has as many of the old elements as fit, and then
    /// zeros. Views that exist keep the old memory. After an error the buffer is as it was.
    Result<> resize(std::size_t count) {
        static_assert(!std::is_const_v<T>, "a buffer of const elements cannot be resized");
        return detail::resize(detail::Access::state(*this), count, sizeof(T));
    }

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
/// alive. A lambda that captures one by value can index it: see <accel/parallel.hpp>.
template <class T>
class View : public detail::Elements<T, T> {
    using Base = detail::Elements<T, T>;

public:
    View() = default;
    View(const View& other) noexcept : View(other, other.reach_ == 0 && detail::is_capturing()) {}
    // NOLINTNEXTLINE(bugprone-use-after-move): only its base was moved.
    View(View&& other) noexcept : Base(std::move(other)), reach_(std::exchange(other.reach_, 0)) {}
    View& operator=(const View&) = default;
    View& operator=(View&& other) noexcept {
        reach_ = std::exchange(other.reach_, 0);
        Base::operator=(std::move(other));
        return *this;
    }
    ~View() = default;

    template <detail::DeviceRange M>
        requires(std::is_convertible_v<detail::ElementOf<M> (*)[], T (*)[]> &&
                 !std::is_same_v<std::remove_cvref_t<M>, View>)
    View(M&& memory) // NOLINT(bugprone-forwarding-reference-overload)
        : Base(detail::Access::state(memory)) {
        if constexpr (requires { memory.reach_; }) {
            reach_ = memory.reach_;
        }
    }

    /// In a kernel, a checked element, as of a Span. Anywhere else it throws accel::Exception.
    [[gnu::always_inline]] T& operator[](detail::Index index) const {
        if (!ACCEL_DETAIL_HAS_MARKERS && index.value >= reach_) [[unlikely]] {
            require_kernel(index.place);
        }
        return address()[index.below(reach_)];
    }

#ifdef ACCEL_DETAIL_LAMBDAS
    /// On the same terms. Other files lack it, since it could make a call of theirs ambiguous.
    template <class U>
        requires std::is_convertible_v<T (*)[], U (*)[]>
    operator Span<U>() const {
        require_kernel({"", 0});
        return {address(), reach_};
    }
#endif

private:
    friend detail::Access;
    template <class>
    friend class View;
    template <class, class, class>
    friend class detail::Indexed;

    explicit View(detail::OwnedBytes bytes) : Base(std::move(bytes)) {}

    View(const View& other, bool is_for_launch) noexcept
        : Base(is_for_launch ? detail::OwnedBytes{{}, other.bytes().address, other.bytes().size}
                             : other.bytes()),
          reach_(is_for_launch ? other.size() : other.reach_) {
        if (is_for_launch) {
            detail::report_view({other.bytes().borrow(),
                                 std::is_const_v<T> ? detail::Use::read : detail::Use::update});
        }
    }

    [[nodiscard]] const detail::OwnedBytes& bytes() const { return detail::Access::state(*this); }
    [[nodiscard]] T* address() const { return static_cast<T*>(bytes().address); }

    /// accel-cc has refused the lambdas that could fail this.
    [[gnu::always_inline]] void require_kernel(detail::Place place) const {
        if (!ACCEL_DETAIL_HAS_MARKERS && reach_ == 0 && bytes().size != 0) [[unlikely]] {
            detail::fail_with(detail::Fault::view_not_captured, place);
        }
    }

    /// The elements that can be indexed: all in a launch's copy of a lambda, and otherwise none.
    std::size_t reach_ = 0;
};

template <detail::DeviceRange M>
View(M&&) -> View<detail::ElementOf<M>>;

} // namespace accel
