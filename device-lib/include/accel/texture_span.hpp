// A texture, as a kernel sees it. <accel/texture.hpp> has the host's side.
#pragma once

#include <accel/detail/sampler.hpp>

#include <utility>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {
namespace detail {

struct Access;

template <class T>
struct Texel {
    using Channel = T;
    using Sample = float;
    static constexpr std::size_t channels = 1;
};

template <class T, std::size_t N>
struct Texel<Vector<T, N>> {
    using Channel = T;
    using Sample = Vector<float, N>;
    static constexpr std::size_t channels = N;
};

template <class T>
consteval TexelFormat format_of_texel() {
    using Channel = typename Texel<T>::Channel;
    constexpr bool is_integer = std::integral<Channel> && !std::same_as<Channel, bool>;
    static_assert((is_integer || std::same_as<Channel, float> || std::same_as<Channel, Half>) &&
                      sizeof(Channel) <= 4 && Texel<T>::channels <= 4,
                  "a texel is a float, a Half or an integer of at most 4 bytes, or a Vector of 2 "
                  "or 4 of them");
    return {!is_integer                 ? ChannelKind::floating
            : std::is_signed_v<Channel> ? ChannelKind::signed_integer
                                        : ChannelKind::unsigned_integer,
            sizeof(Channel), Texel<T>::channels};
}

template <std::size_t, class T>
using EachAxis = T;

template <class T, class Guard, class Axes>
class Sampled;

/// What TextureSpan and Texture share. `Guard::check` fails where the texels are out of reach.
template <class T, class Guard, std::size_t... A>
class Sampled<T, Guard, std::index_sequence<A...>> {
    static constexpr std::size_t rank = sizeof...(A);
    static_assert(rank >= 1 && rank <= 3, "a texture has 1 to 3 axes");

public:
    using value_type = std::remove_const_t<T>;

    /// The value at (x, y, z), as the texture's Sampling says: a float, or a Vector of them. The
    /// centre of the first texel is at 0.5. Integers give fractions from 0, or from -1, to 1.
    [[nodiscard]] auto sample(EachAxis<A, float>... at, Place place = Place::here()) const {
        static_assert(format.gives_floats(), "32-bit integers cannot be sampled: read() them");
        guard_.check(place);
        return std::bit_cast<typename Texel<value_type>::Sample>(
            detail::sample<float, rank, format.channels>(state_, format, {{at...}}));
    }

    /// One texel as it is stored. Each coordinate is checked.
    [[nodiscard]] value_type read(EachAxis<A, Index>... at) const {
        return load_texel<value_type, rank>(state_, locate(at...));
    }
    /// Only a later launch is sure to see it with sample().
    void write(EachAxis<A, Index>... at, value_type texel) const {
        static_assert(!std::is_const_v<T>, "this texture's texels are const");
        store_texel<value_type, rank>(state_, locate(at...), texel);
    }

    /// In texels. An axis that the texture lacks has 1.
    [[nodiscard]] u32 width() const { return state_.size[0]; }
    [[nodiscard]] u32 height() const { return state_.size[1]; }
    [[nodiscard]] u32 depth() const { return state_.size[2]; }

protected:
    static constexpr TexelFormat format = format_of_texel<value_type>();

    friend const Texels& texels_of(const Sampled& texture) { return texture.state_; }

    Sampled() = default;
    Sampled(const Texels& texels, Guard guard) : state_(texels), guard_(std::move(guard)) {}

    [[nodiscard]] Coordinates<u32> locate(EachAxis<A, Index>... at) const {
        (guard_.check(at.place), ...);
        return {{static_cast<u32>(at.below(state_.size[A]))...}};
    }

    Texels state_;
    Guard guard_;
};

struct Unguarded {
    static void check(Place /*place*/) {}
};

} // namespace detail

/// What a Texture becomes in a kernel's parameters. With a const T, the launch only reads it.
template <class T, std::size_t Rank>
class TextureSpan : public detail::Sampled<T, detail::Unguarded, std::make_index_sequence<Rank>> {
    using Base = detail::Sampled<T, detail::Unguarded, std::make_index_sequence<Rank>>;

public:
    template <class U>
        requires std::same_as<const U, T> && (!std::same_as<U, T>)
    TextureSpan(const TextureSpan<U, Rank>& other) : TextureSpan(texels_of(other)) {}

private:
    friend detail::Access;
    explicit TextureSpan(const detail::Texels& texels) : Base(texels, {}) {}
};

} // namespace accel

ACCEL_DETAIL_END_INLINE
