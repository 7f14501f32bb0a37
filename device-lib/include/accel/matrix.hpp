// Products of 16 x 16 tiles of Half or BFloat16, summed as floats, on the matrix cores where the
// device has them.
//
// A wave holds each tile together. So blocks are whole waves, and all of a wave's lanes make each
// call, with the same arguments.
#pragma once

#include <accel/async_copy.hpp>
#include <accel/detail/tiles.hpp>
#include <accel/index.hpp>
#include <accel/span_nd.hpp>

ACCEL_DETAIL_BEGIN_INLINE

namespace accel {

/// Says that a factor is the transpose of the tile in memory.
inline constexpr struct Transposed {
} transposed;

class MatrixSum;

namespace detail {

/// The first element of a tile, all of which is checked.
template <class T>
T* tile_at(const Span2D<T>& matrix, Index row, Index column) {
    static_cast<void>(matrix({row.value + 15, row.place}, {column.value + 15, column.place}));
    return &matrix(row, column);
}

template <class T, tiles::Side S>
class Factor {
    static_assert(std::same_as<T, Half> || std::same_as<T, BFloat16>,
                  "the factors of a matrix product are Half or BFloat16");

public:
    /// It has no value yet.
    Factor() = default;

    /// Loads the 16 x 16 elements from (row, column). That is fastest from shared memory, where
    /// each row starts at a multiple of 16 bytes.
    template <class U>
        requires std::same_as<const U, const T>
    Factor(const Span2D<U>& matrix, Index row, Index column) {
        load<is_along_k>(matrix, row, column);
    }

    template <class U>
        requires std::same_as<const U, const T>
    Factor(const Span2D<U>& matrix, Index row, Index column, Transposed /*tag*/) {
        load<!is_along_k>(matrix, row, column);
    }

private:
    friend MatrixSum;
    /// Whether a row in memory runs along the summed axis, unless it is transposed.
    static constexpr bool is_along_k = S == tiles::Side::a;

    template <bool IsAlongK, class U>
    void load(const Span2D<U>& matrix, Index row, Index column) {
        tiles::load(fragment_,
                    tiles::Source<T, IsAlongK>{tile_at(matrix, row, column), matrix.pitch(),
                                               matrix.row(0).data(), column.value});
    }

    tiles::Fragment<T, S> fragment_;
};

} // namespace detail

/// The left and the right factor of a product.
template <class T>
using MatrixA = detail::Factor<T, detail::tiles::Side::a>;
template <class T>
using MatrixB = detail::Factor<T, detail::tiles::Side::b>;

/// A tile of floats, which starts as zeros.
class MatrixSum {
public:
    MatrixSum(detail::Place place = detail::Place::here()) {
        const std::uint32_t lanes = detail::target::wave_size();
        if (((threads_per_block() | thread_count()) & (lanes - 1)) != 0) [[unlikely]] {
            detail::fail_with(
                detail::Fault::partial_wave, place,
                threads_per_block() % lanes != 0 ? threads_per_block() : thread_count(), lanes);
        }
    }

    /// Adds a * b. The order of the additions, and so their rounding, is the device's.
    template <class T>
    void multiply_add(const MatrixA<T>& a, const MatrixB<T>& b) {
        detail::tiles::multiply_add(sums_, a.fragment_, b.fragment_);
    }

    /// Calls `visit(row, column, float& value)` for this lane's share of the 256 elements.
    template <class Visit>
    void for_each(Visit&& visit) {
#if ACCEL_DETAIL_GPU
#pragma unroll
#endif
        for (std::uint32_t i = 0; i < detail::tiles::sum_count(); ++i) {
            const auto [row, column] = detail::tiles::sum_position(i);
            visit(row, column, sums_.elements[i]);
        }
    }

    /// Writes the 16 x 16 elements from (row, column), converted to the matrix's type.
    template <class T>
    void store(const Span2D<T>& matrix, detail::Index row, detail::Index column) const {
        T* const first = detail::tile_at(matrix, row, column);
        const std::size_t pitch = matrix.pitch();
#ifdef __NVPTX__
        using Pair = Vector<T, 2>;
        if (reinterpret_cast<std::uintptr_t>(first) % sizeof(Pair) == 0 && pitch % 2 == 0) {
#pragma unroll
            for (std::uint32_t i = 0; i < 8; i += 2) {
                const auto at = detail::tiles::sum_position(i);
                *reinterpret_cast<Pair*>(first + at.row * pitch + at.column) =
                    vector_cast<T>(Vector<float, 2>{sums_.elements[i], sums_.elements[i + 1]});
            }
            return;
        }
#endif
        MatrixSum(*this).for_each([&](std::uint32_t down, std::uint32_t across, float value) {
            first[down * pitch + across] = static_cast<T>(value);
        });
    }

private:
    detail::tiles::Sums sums_{};
};

} // namespace accel

ACCEL_DETAIL_END_INLINE
