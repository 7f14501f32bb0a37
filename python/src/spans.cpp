#include "spans.hpp"

#include <accel/view_nd.hpp>

#include <cstring>

namespace accel::python {
namespace {

using detail::Axis;
using detail::ParameterManifest;

dlpack::DataType wanted_type(const ParameterManifest& parameter) {
    using enum dlpack::Code;
    // In the order of NumberKind.
    constexpr std::array codes{unsigned_integer, boolean, signed_integer, unsigned_integer,
                               floating,         bfloat,  complex};
    return {codes.at(static_cast<std::size_t>(parameter.number)),
            static_cast<std::uint8_t>(8 * parameter.number_bytes), 1};
}

std::string tuple_of(std::span<const std::int64_t> numbers, int count) {
    std::string text;
    for (const std::int64_t number : numbers.first(static_cast<std::size_t>(count))) {
        text += (text.empty() ? "" : ", ") + std::to_string(number);
    }
    return "(" + text + (count == 1 ? ",)" : ")");
}

template <class T>
void put(std::byte*& to, const T& value) {
    std::memcpy(to, &value, sizeof value);
    to += sizeof value;
}

/// Checks one array against one parameter.
class ArrayWriter {
public:
    ArrayWriter(const Array& array, const Subject& subject)
        : array_(array), subject_(subject), parameter_(subject.parameter),
          numbers_(std::max<std::int64_t>(
              1, static_cast<std::int64_t>(parameter_.element_bytes / parameter_.number_bytes))) {
        for (int axis = 0; axis < array.rank; ++axis) {
            size_ *= shape(axis);
        }
    }

    void write(std::byte* to) const {
        check_memory();
        const std::string_view type = parameter_.type;
        const Span<std::byte> all(array_.data, SIZE_MAX);
        if (parameter_.kind == detail::ParameterKind::pointer) {
            check_packed();
            put(to, array_.data);
        } else if (type.starts_with("accel::Span<")) {
            put(to, Span(array_.data, axes(1)[0].extent));
        } else if (type.starts_with("std::span<") && parameter_.bytes == sizeof all) {
            put(to, std::span(array_.data, axes(1)[0].extent));
        } else if (type.starts_with("accel::Span2D<")) {
            const Axes along = axes(2);
            put(to, Span2D(all, along[0].extent, along[1].extent, along[0].pitch));
        } else if (type.starts_with("accel::Span3D<")) {
            const Axes along = axes(3);
            put(to, Span3D(all, along[0].extent, along[1].extent, along[2].extent, along[1].pitch,
                           along[0].pitch));
        } else if (type.starts_with("accel::SpanND<")) {
            static_assert(sizeof(SpanND<std::byte, 2>) == sizeof(void*) + 2 * sizeof(Axis));
            const std::size_t rank = parameter_.bytes / sizeof(Axis);
            put(to, array_.data);
            std::memcpy(to, axes(static_cast<int>(rank)).data(), rank * sizeof(Axis));
        } else {
            subject_.refuse(PyExc_TypeError, "cannot be given from Python: take an accel::Span");
        }
    }

private:
    using Axes = std::array<Axis, Array::max_rank>;

    [[nodiscard]] std::int64_t shape(int axis) const {
        return array_.shape[static_cast<std::size_t>(axis)];
    }
    [[nodiscard]] std::int64_t stride(int axis) const {
        return array_.strides[static_cast<std::size_t>(axis)];
    }

    void check_memory() const {
        if (!has_element_type(array_, parameter_)) {
            subject_.refuse(PyExc_TypeError, "holds " + name_of(array_.type) +
                                                 ", and has to hold " +
                                                 name_of(wanted_type(parameter_)));
        }
        if (array_.is_read_only && !parameter_.is_const) {
            subject_.refuse(PyExc_ValueError, "is read-only, and the kernel may write to it");
        }
        if (size_ != 0 && array_.data == nullptr) {
            subject_.refuse(PyExc_ValueError, "has no memory");
        }
        if (size_ != 0 &&
            reinterpret_cast<std::uintptr_t>(array_.data) % parameter_.alignment != 0) {
            subject_.refuse(PyExc_ValueError,
                            "is not aligned to " + std::to_string(parameter_.alignment) + " bytes");
        }
    }

    [[noreturn]] void refuse_shape(const std::string& wanted) const {
        subject_.refuse(PyExc_ValueError, "has the shape " + tuple_of(array_.shape, array_.rank) +
                                              ", and has to have " + wanted);
    }

    [[noreturn]] void refuse_strides(const char* rule) const {
        subject_.refuse(PyExc_ValueError,
                        "has the strides " + tuple_of(array_.strides, array_.rank) +
                            ", in elements, and " + rule + ": pass a contiguous array");
    }

    /// Whether the axes from `first` on leave no gap.
    [[nodiscard]] bool is_packed_from(int first) const {
        std::int64_t packed = 1;
        for (int axis = array_.rank; axis-- > first; packed *= shape(axis)) {
            if (size_ != 0 && shape(axis) != 1 && stride(axis) != packed) {
                return false;
            }
        }
        return true;
    }

    void check_packed() const {
        if (size_ % numbers_ != 0) {
            refuse_shape("a multiple of " + std::to_string(numbers_) + " elements");
        }
        if (!is_packed_from(0)) {
            refuse_strides("a pointer can pass over no gap");
        }
    }

    /// An element of several numbers takes one more axis of the array.
    [[nodiscard]] Axes axes(int rank) const {
        if (array_.rank != rank + (numbers_ > 1 ? 1 : 0) ||
            (numbers_ > 1 && shape(rank) != numbers_)) {
            refuse_shape(
                std::to_string(rank) + (rank == 1 ? " axis" : " axes") +
                (numbers_ > 1 ? " and then one of length " + std::to_string(numbers_) : ""));
        }
        if (!is_packed_from(rank - 1)) {
            refuse_strides("a span's rows have no gaps");
        }
        Axes axes{};
        std::size_t packed = 1;
        for (int axis = rank; axis-- > 0;) {
            const bool is_stepped = size_ != 0 && shape(axis) != 1;
            if (is_stepped && (stride(axis) <= 0 || stride(axis) % numbers_ != 0)) {
                refuse_strides("a span steps forward by whole elements");
            }
            Axis& made = axes[static_cast<std::size_t>(axis)];
            made = {static_cast<std::size_t>(shape(axis)),
                    is_stepped ? static_cast<std::size_t>(stride(axis) / numbers_) : packed};
            packed = made.extent * made.pitch;
        }
        return axes;
    }

    const Array& array_;
    const Subject& subject_;
    const ParameterManifest& parameter_;
    /// In each of the parameter's elements, and in the whole array.
    std::int64_t numbers_;
    std::int64_t size_ = 1;
};

} // namespace

bool has_element_type(const Array& array, const ParameterManifest& parameter) {
    // A pointer to void takes any.
    return parameter.element_bytes == 0 ||
           (array.type == wanted_type(parameter) && parameter.number_bytes <= 16);
}

void write_array(const Array& array, const Subject& subject, std::byte* to) {
    ArrayWriter(array, subject).write(to);
}

} // namespace accel::python
