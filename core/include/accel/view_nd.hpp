// Arrays with several axes, each of which is checked. The last index varies fastest, as in C.
// A kernel file sees only SpanND.
#pragma once

#include <accel/span_nd.hpp>

#include <utility>

#if ACCEL_HOST
#include <accel/detail/arguments.hpp>
#endif

namespace accel {
namespace detail {

struct Access;

template <std::size_t>
using IndexAlong = Index;

/// The length of an axis, and the distance between its elements. That is 1 along the last.
struct Axis {
    std::size_t extent = 0;
    std::size_t pitch = 0;
};

template <class T, class Data, class Axes>
class Indexed;

/// What SpanND and ViewND share. Data is a pointer or a View.
template <class T, class Data, std::size_t... A>
class Indexed<T, Data, std::index_sequence<A...>> {
    static constexpr std::size_t rank = sizeof...(A);
    static_assert(rank >= 1 && rank <= 6, "an array has 1 to 6 axes");

public:
    [[gnu::always_inline]] T& operator()(IndexAlong<A>... at) const {
        T* first = nullptr;
        if constexpr (std::is_pointer_v<Data>) {
            first = state_;
        } else {
            (state_.require_kernel(at.place), ...);
            first = state_.address();
        }
        u64 offset = 0;
        ((offset += at.below(axes_[A].extent) * (A + 1 == rank ? 1 : axes_[A].pitch)), ...);
        return first[offset];
    }

    /// The length of an axis, of which 0 is the slowest.
    [[nodiscard, gnu::always_inline]] std::size_t extent(Index axis) const {
        return axes_[axis.below(rank)].extent;
    }
    [[nodiscard]] std::size_t size() const { return (axes_[A].extent * ...); }

protected:
    friend Access;
    template <class, class, class>
    friend class Indexed;

    Indexed() = default;
    Indexed(Data data, const Axis* axes) : state_(std::move(data)), axes_{axes[A]...} {}
    template <class U, class From>
    explicit Indexed(const Indexed<U, From, std::index_sequence<A...>>& other)
        : Indexed(other.state_, other.axes_) {}

    Data state_{};
    Axis axes_[rank];
};

} // namespace detail

/// What a ViewND of any rank can become in a kernel's parameters, as one of rank 2 or 3 can become
/// a Span2D or a Span3D.
template <class T, std::size_t N>
class SpanND : public detail::Indexed<T, T*, std::make_index_sequence<N>> {
    using Base = detail::Indexed<T, T*, std::make_index_sequence<N>>;

public:
    using IsSpanND = void;

    SpanND() = default;
    template <class U>
        requires std::is_convertible_v<U (*)[], T (*)[]>
    SpanND(const SpanND<U, N>& other) : Base(other) {}

private:
    friend detail::Access;
    SpanND(T* data, const detail::Axis* axes) : Base(data, axes) {}
};

#if ACCEL_HOST

/// The indices from `begin` up to `end`, which is not one of them. It is empty unless end > begin.
struct Range {
    std::int64_t begin;
    std::int64_t end;

    template <std::integral Begin, std::integral End>
    constexpr Range(Begin first, End limit)
        : begin(static_cast<std::int64_t>(first)), end(static_cast<std::int64_t>(limit)) {}
};

namespace detail {

template <class T>
concept RangeOrInteger = std::same_as<T, Range> || std::integral<T>;

/// What a slice takes of one axis.
struct Cut {
    Range range;
    bool keeps_axis;

    Cut(Range kept) : range(kept), keeps_axis(true) {}
    template <std::integral T>
    Cut(T index) : range(index, static_cast<u64>(index) + 1), keeps_axis(false) {}
};

/// Fills in the pitches of packed axes, whose extents must multiply to `size`.
Result<> pack_axes(std::span<Axis> axes, std::size_t size);
/// Writes the axes that remain to `kept`, and returns the part of `whole` that they reach.
Result<OwnedBytes> slice(const OwnedBytes& whole, std::size_t element_size,
                         std::span<const Axis> axes, std::initializer_list<Cut> cuts, Axis* kept);
/// Moves the elements that the axes reach to the start of `elements`, in order.
void close_gaps(void* elements, std::size_t element_size, std::span<const Axis> axes);

} // namespace detail

/// A View with N axes, which reshape makes. A lambda that captures one by value can index it, as
/// `u(j, i)`. Work that uses it counts as using all from its first element to its last.
template <class T, std::size_t N>
class ViewND : public detail::Indexed<T, View<T>, std::make_index_sequence<N>> {
    using Base = detail::Indexed<T, View<T>, std::make_index_sequence<N>>;

public:
    using IsShaped = void;
    using value_type = std::remove_const_t<T>;

    ViewND() = default;
    template <class U>
        requires(std::is_convertible_v<U (*)[], T (*)[]> && !std::is_same_v<U, T>)
    ViewND(const ViewND<U, N>& other) : Base(other) {}

    /// A part, with one argument for each of the first axes: a Range keeps those indices, and an
    /// integer keeps that one and drops the axis. The last axis cannot be dropped.
    template <detail::RangeOrInteger... Cuts>
    Result<ViewND<T, N - (std::size_t{0} + ... + std::integral<Cuts>)>> slice(Cuts... cuts) const {
        static_assert(sizeof...(Cuts) >= 1 && sizeof...(Cuts) <= N,
                      "a slice takes at most one argument for each axis");
        constexpr bool drops[N] = {std::integral<Cuts>...};
        static_assert(!drops[N - 1],
                      "the last axis cannot be dropped: give it a Range of one index");
        detail::Axis kept[N - (std::size_t{0} + ... + std::integral<Cuts>)];
        ACCEL_TRY(auto bytes, detail::slice(detail::Access::state(this->state_), sizeof(T),
                                            this->axes_, {detail::Cut(cuts)...}, kept));
        return detail::Access::make<ViewND<T, std::size(kept)>>(
            detail::Access::make<View<T>>(std::move(bytes)), kept);
    }

    /// As View::download, with the elements packed in order.
    Result<std::vector<value_type>> download() const {
        ACCEL_TRY(auto values, this->state_.download());
        detail::close_gaps(values.data(), sizeof(T), this->axes_);
        values.resize(this->size());
        return values;
    }

private:
    friend detail::Access;
    template <class, class>
    friend struct detail::ShapedParameter;
    ViewND(View<T> data, const detail::Axis* axes) : Base(std::move(data), axes) {}
};

/// Sees a Buffer or a View as an array with these extents, whose product must be its size.
template <detail::DeviceRange M, std::integral... Extents>
Result<ViewND<detail::ElementOf<M>, sizeof...(Extents)>> reshape(M&& memory, Extents... extents) {
    using T = detail::ElementOf<M>;
    detail::Axis axes[] = {{static_cast<std::size_t>(extents)}...};
    ACCEL_TRY(detail::pack_axes(axes, memory.size()));
    return detail::Access::make<ViewND<T, sizeof...(Extents)>>(View<T>(memory), axes);
}

namespace detail {

/// Makes each kind of parameter from its elements and its axes.
template <class P>
struct Spanning {
    using Element = void;
    static constexpr std::size_t rank = 0;
};

template <class T, std::size_t N>
struct Spanning<SpanND<T, N>> {
    using Element = T;
    static constexpr std::size_t rank = N;
    static SpanND<T, N> make(Span<T> all, const Axis* axes) {
        return Access::make<SpanND<T, N>>(all.data(), axes);
    }
};

template <class T>
struct Spanning<Span2D<T>> : Spanning<SpanND<T, 2>> {
    static Span2D<T> make(Span<T> all, const Axis* axes) {
        return {all, axes[0].extent, axes[1].extent, axes[0].pitch};
    }
};

template <class T>
struct Spanning<Span3D<T>> : Spanning<SpanND<T, 3>> {
    static Span3D<T> make(Span<T> all, const Axis* axes) {
        return {all, axes[0].extent, axes[1].extent, axes[2].extent, axes[1].pitch, axes[0].pitch};
    }
};

template <class P, class T, std::size_t N>
struct ShapedParameter<P, ViewND<T, N>> {
    using Element = typename Spanning<P>::Element;
    static constexpr bool fits =
        Spanning<P>::rank == N && (std::same_as<Element, T> || std::same_as<Element, const T>);

    static P bind(const ViewND<T, N>& view, BufferUse& use) {
        use = {bytes_of(view.state_), std::is_const_v<Element> ? Use::read : Use::update};
        return Spanning<P>::make({static_cast<T*>(use.bytes.address), view.state_.size()},
                                 view.axes_);
    }
};

} // namespace detail

#endif

} // namespace accel
