// Choosing the route of a copy.
#include "staging.hpp"
#include "stream_state.hpp"

#include <accel/span_nd.hpp>

#include <cstring>

namespace accel::detail {
namespace {

/// An upload of plain memory up to this size is staged whole, so its stream need not be idle.
constexpr std::size_t max_staged_upload = std::size_t{4} << 20;
/// What passes through the host at a time between two GPUs.
constexpr std::size_t relay_bytes = std::size_t{32} << 20;

/// In bytes and rows.
struct Box {
    std::size_t width;
    std::size_t rows = 1;
    std::size_t planes = 1;

    [[nodiscard]] bool is_linear() const { return rows == 1 && planes == 1; }
};

/// One end of a copy. `bytes` reaches from the box's first byte to its last.
struct End {
    Bytes bytes;
    std::size_t row_pitch = 0;
    std::size_t plane_pitch = 0;

    [[nodiscard]] std::byte* at(std::size_t plane, std::size_t row = 0) const {
        return static_cast<std::byte*>(bytes.address) + plane * plane_pitch + row * row_pitch;
    }
    [[nodiscard]] bool is_plain() const { return bytes.owner == nullptr; }
    [[nodiscard]] bool is_on_host() const {
        return is_plain() || bytes.owner->on_host(bytes.address) != nullptr;
    }
    [[nodiscard]] bool is_on(const DeviceState& device) const {
        return !is_plain() && &bytes.owner->device() == &device;
    }
    /// The same memory at the host's address, as the driver wants registered memory named.
    [[nodiscard]] End for_driver() const {
        End end = *this;
        if (!is_plain() && bytes.owner->kind() == MemoryKind::pinned) {
            end.bytes.address = bytes.owner->on_host(bytes.address);
        }
        return end;
    }
};

/// Waits for the work that conflicts with an end that the host can reach, and unties it from its
/// device.
Result<End> make_plain(End end, bool writes) {
    if (!end.is_plain()) {
        ACCEL_TRY(end.bytes.owner->device().call(
            [&] { return wait_for_conflicts({end.bytes, writes}); }));
        end.bytes = {nullptr, end.bytes.owner->on_host(end.bytes.address), end.bytes.size};
    }
    return end;
}

Result<> copy_on_host(End from, End to, Box box) {
    ACCEL_TRY(from, make_plain(from, false));
    ACCEL_TRY(to, make_plain(to, true));
    for (std::size_t plane = 0; plane < box.planes; ++plane) {
        for (std::size_t row = 0; row < box.rows; ++row) {
            std::memmove(to.at(plane, row), from.at(plane, row), box.width);
        }
    }
    return success();
}

Direction direction_of(const End& from, const End& to) {
    const auto kind = [](const End& end) {
        return end.is_plain() ? MemoryKind::pinned : end.bytes.owner->kind();
    };
    if (kind(from) == MemoryKind::device) {
        return kind(to) == MemoryKind::device   ? Direction::on_device
               : kind(to) == MemoryKind::pinned ? Direction::to_host
                                                : Direction::inferred;
    }
    const bool uploads = kind(from) == MemoryKind::pinned && kind(to) == MemoryKind::device;
    return uploads ? Direction::to_device : Direction::inferred;
}

/// Each end is plain memory or belongs to the stream's device.
Result<> submit(StreamState& stream, const End& from, const End& to, Box box) {
    const std::array<BufferUse, 2> uses{{{from.bytes, false}, {to.bytes, true}}};
    return stream.submit(
        {uses},
        [source = from.for_driver(), target = to.for_driver(), box,
         direction = direction_of(from, to)](const Site& site) -> Result<> {
            for (std::size_t plane = 0; plane < box.planes; ++plane) {
                ACCEL_TRY(site.driver.copy(site.handle, {target.at(plane), source.at(plane),
                                                         box.width, direction, box.rows,
                                                         target.row_pitch, source.row_pitch}));
            }
            return success();
        });
}

Result<> copy_now(End from, End to, Box box);

Result<> relay(const End& from, const End& to, Box box) {
    const std::size_t width = std::min(box.width, relay_bytes);
    const std::size_t rows = std::min(box.rows, relay_bytes / width);
    const auto room = std::make_unique_for_overwrite<std::byte[]>(width * rows);
    for (std::size_t plane = 0; plane < box.planes; ++plane) {
        for (std::size_t row = 0; row < box.rows; row += rows) {
            for (std::size_t column = 0; column < box.width; column += width) {
                const Box piece{std::min(width, box.width - column),
                                std::min(rows, box.rows - row)};
                const auto cut = [&](const End& end) {
                    const std::size_t size = pitched_length(piece.rows, end.row_pitch, piece.width);
                    return End{{end.bytes.owner, end.at(plane, row) + column, size}, end.row_pitch};
                };
                const End host{{nullptr, room.get(), piece.width * piece.rows}, piece.width};
                ACCEL_TRY(copy_now(cut(from), host, piece));
                ACCEL_TRY(copy_now(host, cut(to), piece));
            }
        }
    }
    return success();
}

Result<> copy_now(End from, End to, Box box) {
    if (from.is_on_host() && to.is_on_host()) {
        return copy_on_host(from, to, box);
    }
    DeviceState& device = (to.is_on_host() ? from : to).bytes.owner->device();
    return device.call([&]() -> Result<> {
        if (!from.is_on(device) && !from.is_on_host()) {
            return relay(from, to, box);
        }
        if (!from.is_on(device)) {
            ACCEL_TRY(from, make_plain(from, false));
        }
        if (!to.is_on(device)) {
            ACCEL_TRY(to, make_plain(to, true));
        }
        if ((from.is_plain() || to.is_plain()) && box.is_linear() &&
            box.width >= Staging::min_bytes(direction_of(from, to))) {
            ACCEL_TRY(wait_for_conflicts({from.bytes, false}));
            ACCEL_TRY(wait_for_conflicts({to.bytes, true}));
            return device.staging().copy(to.at(0), from.at(0), box.width, direction_of(from, to));
        }
        return device.run([&](StreamState& stream) { return submit(stream, from, to, box); });
    });
}

Result<> upload_staged(StreamState& stream, const End& from, const End& to, Box box) {
    DeviceState& device = stream.device();
    const std::size_t bytes = box.width * box.rows * box.planes;
    ACCEL_TRY(auto block, device.pool().take(MemoryKind::pinned, bytes));
    void* const address = block->address;
    Allocation staged(device, std::move(block));
    const End packed{{&staged, address, bytes}, box.width, box.width * box.rows};
    ACCEL_TRY(copy_on_host(from, packed, box));
    return submit(stream, packed, to, box);
}

Result<> copy_in_order(StreamState& stream, const End& from, const End& to, Box box) {
    const DeviceState& device = stream.device();
    if (from.is_on(device) && to.is_on(device)) {
        return submit(stream, from, to, box);
    }
    ACCEL_TRY(stream.require_live("a copy with plain host memory or another device"));
    if (from.is_plain() && to.is_on(device) &&
        box.width * box.rows * box.planes <= max_staged_upload) {
        return upload_staged(stream, from, to, box);
    }
    ACCEL_TRY(stream.finish());
    return copy_now(from, to, box);
}

Result<> copy(const Stream* stream, const End& from, const End& to, Box box) {
    if (box.width == 0 || box.rows == 0 || box.planes == 0) {
        return success();
    }
    if (box.is_linear() && from.at(0) < to.at(0) + box.width && to.at(0) < from.at(0) + box.width &&
        from.bytes.owner == to.bytes.owner) {
        return fail(ErrorKind::invalid_argument, "the two ends of the copy overlap");
    }
    if (stream == nullptr) {
        return copy_now(from, to, box);
    }
    StreamState& state = state_of(*stream);
    return state.device().call([&] { return copy_in_order(state, from, to, box); });
}

Result<End> locate(Bytes bytes, Layout layout, Extent extent, std::size_t element_size,
                   const char* role) {
    const std::size_t row_pitch = layout.row_pitch != 0 ? layout.row_pitch : extent.width;
    const std::size_t plane = pitched_length(extent.height, row_pitch, extent.width);
    const std::size_t plane_pitch = layout.plane_pitch != 0
                                        ? layout.plane_pitch
                                        : pitched_length(extent.height, row_pitch, row_pitch);
    if (row_pitch < extent.width || (extent.depth > 1 && plane_pitch < plane)) {
        return fail(ErrorKind::invalid_argument,
                    "the {}'s pitches of {} and {} are too small for rows of {} and planes of {}",
                    role, row_pitch, plane_pitch, extent.width, plane);
    }
    const std::size_t length = pitched_length(extent.depth, plane_pitch, plane);
    const std::size_t size = bytes.size / element_size;
    if (layout.offset > size || length > size - layout.offset) {
        return fail(ErrorKind::invalid_argument,
                    "the box reaches {} elements from offset {}, but the {} has {}", length,
                    layout.offset, role, size);
    }
    bytes.address = static_cast<std::byte*>(bytes.address) + layout.offset * element_size;
    bytes.size = length * element_size;
    return End{bytes, row_pitch * element_size, plane_pitch * element_size};
}

} // namespace

Result<> copy(const Stream* stream, Bytes from, Bytes to, std::size_t element_size) {
    if (from.size != to.size) {
        return fail(ErrorKind::invalid_argument,
                    "cannot copy {} elements into {}: the lengths must be equal, so copy a view",
                    from.size / element_size, to.size / element_size);
    }
    return copy(stream, End{from}, End{to}, Box{from.size});
}

Result<> copy_box(const Stream* stream, Bytes from, Layout from_layout, Bytes to, Layout to_layout,
                  Extent extent, std::size_t element_size) {
    ACCEL_TRY(const End source, locate(from, from_layout, extent, element_size, "source"));
    ACCEL_TRY(const End target, locate(to, to_layout, extent, element_size, "target"));
    Box box{extent.width * element_size, extent.height, extent.depth};
    // Whatever is contiguous at both ends becomes one longer run.
    if (source.plane_pitch == source.row_pitch * box.rows &&
        target.plane_pitch == target.row_pitch * box.rows) {
        box.rows *= std::exchange(box.planes, 1);
    }
    if (source.row_pitch == box.width && target.row_pitch == box.width) {
        box.width *= std::exchange(box.rows, 1);
    }
    return copy(stream, source, target, box);
}

} // namespace accel::detail
