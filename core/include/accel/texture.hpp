// Images of 1 to 3 axes that kernels sample between their texels. On NVIDIA the texture units do
// that, and elsewhere plain code. A kernel file sees only TextureSpan.
#pragma once

#include <accel/texture_span.hpp>

#if ACCEL_HOST

#include <accel/copy.hpp>
#include <accel/detail/arguments.hpp>
#include <accel/device.hpp>

namespace accel {
namespace detail {

/// Fills in the size and the handles of `texels`. The bytes only stand for the texture in the order
/// of work: their address may be no address at all.
Result<OwnedBytes> create_texture(const Device& device, Extent extent, Texels& texels);

enum class Toward { texture, range };
/// A null stream makes it wait.
Result<> copy_texels(const Stream* stream, const Texels& texels, Bytes texture, Bytes range,
                     Toward target);

/// It tells a launch that a lambda has captured the texture.
template <class T>
struct TextureMemory {
    View<T> view;

    [[gnu::always_inline]] void check(Place place) const { static_cast<void>(view[{0, place}]); }
};

} // namespace detail

/// Like a View, it is cheap to copy, keeps its texels alive, orders the work that uses them, and
/// can be captured by a lambda, which then has the members of a TextureSpan. Dropping the last copy
/// waits for that work.
template <class T, std::size_t Rank>
class Texture
    : public detail::Sampled<T, detail::TextureMemory<T>, std::make_index_sequence<Rank>> {
    using Base = detail::Sampled<T, detail::TextureMemory<T>, std::make_index_sequence<Rank>>;

public:
    using IsShaped = void;
    using typename Base::value_type;

    Texture() = default;
    template <class U>
        requires std::same_as<const U, T> && (!std::same_as<U, T>)
    Texture(const Texture<U, Rank>& other) : Base(texels_of(other), {other.guard_.view}) {}

    /// Its texels are zero. Each side is from 1 to 32,768, 65,536 or 16,384, by the rank.
    static Result<Texture> create(const Device& device, Extent extent, Sampling sampling = {}) {
        detail::Texels texels{.rank = Rank, .format = Base::format, .sampling = sampling};
        ACCEL_TRY(auto bytes, detail::create_texture(device, extent, texels));
        return Texture(texels, detail::Access::make<View<T>>(std::move(bytes)));
    }

    /// As View::download, with x varying fastest.
    Result<std::vector<value_type>> download() const {
        std::vector<value_type> values;
        if (!detail::make_room(values, this->guard_.view.size())) {
            return detail::host_out_of_memory(bytes_of_texture(*this).size);
        }
        ACCEL_TRY(detail::copy_texels(nullptr, texels_of(*this), bytes_of_texture(*this),
                                      detail::bytes_of(values), detail::Toward::range));
        return values;
    }

    /// For a member of a struct that a kernel takes, on the terms of View::span.
    [[nodiscard]] TextureSpan<T, Rank> span() const {
        static_cast<void>(this->guard_.view.data());
        return detail::Access::make<TextureSpan<T, Rank>>(texels_of(*this));
    }

private:
    template <class, std::size_t>
    friend class Texture;
    friend detail::Bytes bytes_of_texture(const Texture& texture) {
        return detail::bytes_of(texture.guard_.view);
    }

    Texture(const detail::Texels& texels, View<T> view) : Base(texels, {std::move(view)}) {}
};

namespace detail {

template <Toward Target, class T, std::size_t Rank, class Range>
Result<> copy_texture(const Stream* stream, const Texture<T, Rank>& texture, Range& range) {
    using From = std::conditional_t<Target == Toward::texture, Range, View<T>>;
    using To = std::conditional_t<Target == Toward::texture, View<T>, Range>;
    static_assert(copied_element_size<From&, To&>() == sizeof(T));
    return copy_texels(stream, texels_of(texture), bytes_of_texture(texture), bytes_of(range),
                       Target);
}

template <class P, class T, std::size_t Rank>
struct ShapedParameter<P, Texture<T, Rank>> {
    static constexpr bool fits = std::is_convertible_v<TextureSpan<T, Rank>, P>;

    static P bind(const Texture<T, Rank>& texture, BufferUse& use) {
        constexpr bool only_reads = std::is_convertible_v<TextureSpan<const T, Rank>, P>;
        use = {bytes_of_texture(texture), only_reads ? Use::read : Use::update};
        return Access::make<TextureSpan<T, Rank>>(texels_of(texture));
    }
};

} // namespace detail

/// These copy a whole texture, from or to as many elements with x varying fastest. They are
/// otherwise like those of <accel/copy.hpp>.
template <detail::Copyable From, class T, std::size_t Rank>
Result<> copy(From&& from, const Texture<T, Rank>& to) {
    return detail::copy_texture<detail::Toward::texture>(nullptr, to, from);
}

template <detail::Copyable From, class T, std::size_t Rank>
Result<> copy(const Stream& stream, From&& from, const Texture<T, Rank>& to) {
    return detail::copy_texture<detail::Toward::texture>(&stream, to, from);
}

template <class T, std::size_t Rank, detail::Copyable To>
Result<> copy(const Texture<T, Rank>& from, To&& to) {
    return detail::copy_texture<detail::Toward::range>(nullptr, from, to);
}

template <class T, std::size_t Rank, detail::Copyable To>
Result<> copy(const Stream& stream, const Texture<T, Rank>& from, To&& to) {
    return detail::copy_texture<detail::Toward::range>(&stream, from, to);
}

} // namespace accel

#endif
