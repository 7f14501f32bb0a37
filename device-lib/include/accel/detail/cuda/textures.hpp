// Texture and surface objects. An accel::Texture becomes either at launch. Their types do not say
// what they hold, so each access checks that it fits.
#pragma once

#include <accel/detail/cuda/vectors.hpp>
#include <accel/texture_span.hpp>

ACCEL_DETAIL_BEGIN_INLINE

struct cudaTextureObject_t {
    accel::detail::Texels texels;

    cudaTextureObject_t() = default;
    template <class T, std::size_t Rank>
    cudaTextureObject_t(const accel::TextureSpan<T, Rank>& span) : texels(texels_of(span)) {}
};

struct cudaSurfaceObject_t {
    accel::detail::Texels texels;

    cudaSurfaceObject_t() = default;
    template <class T, std::size_t Rank>
        requires(!std::is_const_v<T>)
    cudaSurfaceObject_t(const accel::TextureSpan<T, Rank>& span) : texels(texels_of(span)) {}
};

using hipTextureObject_t = cudaTextureObject_t;
using hipSurfaceObject_t = cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace accel::detail::dialect {

/// The result's type stands for CUDA's read mode: floats are normalized, and integers are not.
template <class T, std::size_t Rank>
T fetch(const Texels& texels, Coordinates<float> at, Place place) {
    using Channel = decltype([] {
        if constexpr (BuiltInVector<T>) {
            return T{}.x;
        } else {
            return T{};
        }
    }());
    constexpr bool is_float = std::is_same_v<Channel, float>;
    constexpr std::size_t channels = sizeof(T) / sizeof(Channel);
    static_assert((is_float || std::integral<Channel>) && sizeof(Channel) <= 4 && channels != 3,
                  "a texture gives 1, 2 or 4 floats or integers");
    if (texels.rank != Rank || texels.format.channels < channels ||
        !(is_float ? texels.format.gives_floats() : texels.gives_integers())) [[unlikely]] {
        fail_with(Fault::wrong_texel, place);
    }
    using Result = std::conditional_t<is_float, float, u32>;
    return std::bit_cast<T>(
        vector_cast<Channel>(detail::sample<Result, Rank, channels>(texels, texels.format, at)));
}

/// Turns x from bytes into texels. Returns false for a point that is to be ignored.
template <class T, std::size_t Rank>
bool locate(const Texels& texels, Coordinates<int> given, cudaSurfaceBoundaryMode mode, Place place,
            Coordinates<u32>& at) {
    if (texels.rank != Rank || texels.format.bytes() != sizeof(T) ||
        given.along[0] % int{sizeof(T)} != 0) [[unlikely]] {
        fail_with(Fault::wrong_texel, place);
    }
    given.along[0] /= int{sizeof(T)};
    for (std::size_t axis = 0; axis < Rank; ++axis) {
        const int index = given.along[axis];
        const u32 size = texels.size[axis];
        at.along[axis] = static_cast<u32>(index);
        if (mode == cudaBoundaryModeTrap) {
            static_cast<void>(Index(index, place).below(size));
        } else if (at.along[axis] >= size) {
            if (mode == cudaBoundaryModeZero) {
                return false;
            }
            at.along[axis] = index < 0 ? 0 : size - 1;
        }
    }
    return true;
}

} // namespace accel::detail::dialect

#define ACCEL_DETAIL_EXPAND(...) __VA_ARGS__
#define ACCEL_DETAIL_MODE                                                                          \
    cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap,                                           \
                            ::accel::detail::Place place = ::accel::detail::Place::here()

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ACCEL_DETAIL_ACCESSES(rank, floats, integers, ...)                                         \
    template <class T>                                                                             \
    T tex##rank##D(const cudaTextureObject_t& texture, ACCEL_DETAIL_EXPAND floats,                 \
                   ::accel::detail::Place place = ::accel::detail::Place::here()) {                \
        return ::accel::detail::dialect::fetch<T, rank>(texture.texels, {{__VA_ARGS__}}, place);   \
    }                                                                                              \
    template <class T>                                                                             \
    T surf##rank##Dread(const cudaSurfaceObject_t& surface, ACCEL_DETAIL_EXPAND integers,          \
                        ACCEL_DETAIL_MODE) {                                                       \
        ::accel::detail::Coordinates<unsigned> at{};                                               \
        return ::accel::detail::dialect::locate<T, rank>(surface.texels, {{__VA_ARGS__}}, mode,    \
                                                         place, at)                                \
                   ? ::accel::detail::load_texel<T, rank>(surface.texels, at)                      \
                   : T{};                                                                          \
    }                                                                                              \
    template <class T>                                                                             \
    void surf##rank##Dread(T* value, const cudaSurfaceObject_t& surface,                           \
                           ACCEL_DETAIL_EXPAND integers, ACCEL_DETAIL_MODE) {                      \
        *value = surf##rank##Dread<T>(surface, __VA_ARGS__, mode, place);                          \
    }                                                                                              \
    template <class T>                                                                             \
    void surf##rank##Dwrite(T value, const cudaSurfaceObject_t& surface,                           \
                            ACCEL_DETAIL_EXPAND integers, ACCEL_DETAIL_MODE) {                     \
        ::accel::detail::Coordinates<unsigned> at{};                                               \
        if (::accel::detail::dialect::locate<T, rank>(surface.texels, {{__VA_ARGS__}}, mode,       \
                                                      place, at)) {                                \
            ::accel::detail::store_texel<T, rank>(surface.texels, at, value);                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

ACCEL_DETAIL_ACCESSES(1, (float x), (int x), x)
ACCEL_DETAIL_ACCESSES(2, (float x, float y), (int x, int y), x, y)
ACCEL_DETAIL_ACCESSES(3, (float x, float y, float z), (int x, int y, int z), x, y, z)

#undef ACCEL_DETAIL_ACCESSES
#undef ACCEL_DETAIL_MODE
#undef ACCEL_DETAIL_EXPAND

ACCEL_DETAIL_END_INLINE
