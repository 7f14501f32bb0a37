// The arithmetic of reshaping and slicing.
#include "base/errors.hpp"

#include <accel/view_nd.hpp>

#include <fmt/ranges.h>

#include <cstring>

namespace accel::detail {
namespace {

/// Returns where the next row goes.
std::byte* move_rows(std::byte* to, const std::byte* from, std::size_t element_size,
                     std::span<const Axis> axes) {
    if (axes.size() == 1) {
        std::memmove(to, from, axes[0].extent * element_size);
        return to + axes[0].extent * element_size;
    }
    for (std::size_t i = 0; i < axes[0].extent; ++i) {
        to = move_rows(to, from + i * axes[0].pitch * element_size, element_size, axes.subspan(1));
    }
    return to;
}

} // namespace

Result<> pack_axes(std::span<Axis> axes, std::size_t size) {
    std::size_t pitch = 1;
    bool is_valid = true;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        axis->pitch = pitch;
        is_valid &= static_cast<std::int64_t>(axis->extent) >= 0 &&
                    !__builtin_mul_overflow(pitch, axis->extent, &pitch);
    }
    if (is_valid && pitch == size) {
        return success();
    }
    return without_throwing([&]() -> Result<> {
        std::vector<std::int64_t> extents;
        for (const Axis& axis : axes) {
            extents.push_back(static_cast<std::int64_t>(axis.extent));
        }
        return fail(ErrorKind::invalid_argument,
                    "{} elements cannot be reshaped to {}; to use part of a buffer, pass "
                    "buffer.view(offset, count)",
                    size, fmt::to_string(fmt::join(extents, " x ")));
    });
}

Result<OwnedBytes> slice(const OwnedBytes& whole, std::size_t element_size,
                         std::span<const Axis> axes, std::initializer_list<Cut> cuts, Axis* kept) {
    std::size_t first = 0;
    std::size_t length = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Cut cut = i < cuts.size() ? cuts.begin()[i] : Cut(Range{0, axes[i].extent});
        const auto [begin, end] = cut.range;
        const bool is_empty = cut.keeps_axis && end <= begin;
        if (!is_empty && (begin < 0 || static_cast<u64>(end) > axes[i].extent)) {
            return fail(ErrorKind::invalid_argument, "a slice takes {} of axis {}, which has {}",
                        cut.keeps_axis ? to_text("the indices from {} up to {}", begin, end)
                                       : to_text("index {}", begin),
                        i, axes[i].extent);
        }
        const auto extent = is_empty ? 0 : static_cast<std::size_t>(end - begin);
        first += static_cast<std::size_t>(begin) * axes[i].pitch;
        length = is_empty || length == 0 ? 0 : length + (extent - 1) * axes[i].pitch;
        if (cut.keeps_axis) {
            *kept++ = {extent, axes[i].pitch};
        }
    }
    return part_of(whole, length == 0 ? 0 : first, length, element_size);
}

void close_gaps(void* elements, std::size_t element_size, std::span<const Axis> axes) {
    if (std::ranges::find(axes, 0U, &Axis::extent) == axes.end()) {
        auto* const bytes = static_cast<std::byte*>(elements);
        move_rows(bytes, bytes, element_size, axes);
    }
}

} // namespace accel::detail
