// Copies and fills. Either end of a copy is a Buffer or a View of any device, or a contiguous host
// range. Without a stream, a call returns when it is done. With one it only enqueues, except that
// plain host memory is always finished with on return: to overlap a download, pin its target.
#pragma once

#include <accel/buffer.hpp>

namespace accel {

/// The size of a box, in elements.
struct Extent {
    std::size_t width = 0;
    std::size_t height = 1;
    std::size_t depth = 1;
};

/// Where a box lies in a range, in elements. A pitch of 0 means packed.
struct Layout {
    std::size_t offset = 0;
    std::size_t row_pitch = 0;
    std::size_t plane_pitch = 0;
};

namespace detail {

Result<> copy_box(const Stream* stream, Bytes from, Layout from_layout, Bytes to, Layout to_layout,
                  Extent extent, std::size_t element_size);

template <class From, class To>
consteval std::size_t copied_element_size() {
    static_assert(!std::is_const_v<ElementOf<To>>, "the target of a copy is const");
    static_assert(std::is_same_v<ValueOf<From>, ValueOf<To>>,
                  "both ends of a copy must have the same element type");
    return sizeof(ElementOf<To>);
}

} // namespace detail

/// The lengths must be equal.
template <detail::Copyable From, detail::Copyable To>
Result<> copy(From&& from, To&& to) {
    return detail::copy(nullptr, detail::bytes_of(from), detail::bytes_of(to),
                        detail::copied_element_size<From, To>());
}

template <detail::Copyable From, detail::Copyable To>
Result<> copy(const Stream& stream, From&& from, To&& to) {
    return detail::copy(&stream, detail::bytes_of(from), detail::bytes_of(to),
                        detail::copied_element_size<From, To>());
}

/// A pitched 2-D or 3-D copy.
template <detail::Copyable From, detail::Copyable To>
Result<> copy(From&& from, Layout from_layout, To&& to, Layout to_layout, Extent extent) {
    return detail::copy_box(nullptr, detail::bytes_of(from), from_layout, detail::bytes_of(to),
                            to_layout, extent, detail::copied_element_size<From, To>());
}

template <detail::Copyable From, detail::Copyable To>
Result<> copy(const Stream& stream, From&& from, Layout from_layout, To&& to, Layout to_layout,
              Extent extent) {
    return detail::copy_box(&stream, detail::bytes_of(from), from_layout, detail::bytes_of(to),
                            to_layout, extent, detail::copied_element_size<From, To>());
}

template <detail::DeviceRange To>
Result<> fill(To&& to, const detail::ValueOf<To>& value) {
    return detail::fill(nullptr, detail::bytes_of(to), &value,
                        detail::copied_element_size<To, To>());
}

template <detail::DeviceRange To>
Result<> fill(const Stream& stream, To&& to, const detail::ValueOf<To>& value) {
    return detail::fill(&stream, detail::bytes_of(to), &value,
                        detail::copied_element_size<To, To>());
}

} // namespace accel
