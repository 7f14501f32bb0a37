// Checked 2-D and 3-D views of a Span. The last index varies fastest, as in a C array.
#pragma once

#include <accel/span.hpp>

namespace accel {
namespace detail {

/// The elements that `count` runs of `width` reach when they start `pitch` apart. It saturates.
constexpr u64 pitched_length(u64 count, u64 pitch, u64 width) {
    u64 length = 0;
    if (count == 0 || width == 0) {
        return 0;
    }
    const bool overflows = __builtin_mul_overflow(count - 1, pitch, &length) ||
                           __builtin_add_overflow(length, width, &length);
    return overflows ? ~u64{0} : length;
}

} // namespace detail

template <class T>
class Span2D {
public:
    /// `pitch` is the distance between rows, in elements; 0 means `columns`. Panics if `data` is
    /// too short.
    constexpr Span2D(Span<T> data, std::size_t rows, std::size_t columns, std::size_t pitch = 0,
                     detail::Place place = detail::Place::here())
        : rows_(rows), columns_(columns), pitch_(pitch == 0 ? columns : pitch),
          data_(data.subspan({0, place}, detail::pitched_length(rows, pitch_, columns)).data()) {}

    constexpr T& operator()(detail::Index row, detail::Index column) const {
        return data_[row.below(rows_) * pitch_ + column.below(columns_)];
    }

    [[nodiscard]] constexpr Span<T> row(detail::Index at) const {
        return {data_ + at.below(rows_) * pitch_, columns_};
    }
    [[nodiscard]] constexpr std::size_t rows() const { return rows_; }
    [[nodiscard]] constexpr std::size_t columns() const { return columns_; }
    [[nodiscard]] constexpr std::size_t pitch() const { return pitch_; }

private:
    std::size_t rows_;
    std::size_t columns_;
    std::size_t pitch_;
    T* data_;
};

template <class T>
class Span3D {
public:
    /// The pitches are the distances between rows and between planes, in elements; 0 means packed.
    constexpr Span3D(Span<T> data, std::size_t planes, std::size_t rows, std::size_t columns,
                     std::size_t row_pitch = 0, std::size_t plane_pitch = 0,
                     detail::Place place = detail::Place::here())
        : planes_(planes), rows_(rows), columns_(columns),
          row_pitch_(row_pitch == 0 ? columns : row_pitch),
          plane_pitch_(plane_pitch == 0 ? rows * row_pitch_ : plane_pitch) {
        const auto plane = detail::pitched_length(rows, row_pitch_, columns);
        const auto length = detail::pitched_length(planes, plane_pitch_, plane);
        data_ = data.subspan({0, place}, length).data();
    }

    constexpr T& operator()(detail::Index plane, detail::Index row, detail::Index column) const {
        return data_[plane.below(planes_) * plane_pitch_ + row.below(rows_) * row_pitch_ +
                     column.below(columns_)];
    }

    [[nodiscard]] constexpr std::size_t planes() const { return planes_; }
    [[nodiscard]] constexpr std::size_t rows() const { return rows_; }
    [[nodiscard]] constexpr std::size_t columns() const { return columns_; }

private:
    std::size_t planes_;
    std::size_t rows_;
    std::size_t columns_;
    std::size_t row_pitch_;
    std::size_t plane_pitch_;
    T* data_ = nullptr;
};

} // namespace accel
