#include "memory/copy.hpp"

#include <accel/span_nd.hpp>

#include <cstring>

namespace accel::detail {
namespace {

/// What passes through the host at a time between two GPUs that cannot reach each other.
constexpr std::size_t relay_bytes = std::size_t{32} << 20;

Result<CopyEnd> locate(Bytes bytes, Layout layout, Extent extent, std::size_t element_size,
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
    return CopyEnd{bytes, row_pitch * element_size, plane_pitch * element_size};
}

Result<Copy> unless_overlapping(const Copy& copy) {
    const auto& [from, to, size] = copy;
    if (size.is_linear() && from.at(0) < to.at(0) + size.width &&
        to.at(0) < from.at(0) + size.width && from.bytes.owner == to.bytes.owner) {
        return fail(ErrorKind::invalid_argument, "the two ends of the copy overlap");
    }
    return copy;
}

bool is_on_host(const CopyEnd& end) {
    return end.is_plain() || end.bytes.owner->on_host(end.bytes.address) != nullptr;
}

/// The same memory at the host's address, untied from its device.
CopyEnd as_plain(CopyEnd end) {
    if (!end.is_plain()) {
        end.bytes = {nullptr, end.bytes.owner->on_host(end.bytes.address), end.bytes.size};
    }
    return end;
}

MemoryKind kind_of(const CopyEnd& end) {
    return end.is_plain() ? MemoryKind::pinned : end.bytes.owner->kind();
}

/// A driver wants registered memory named by the host's address.
void* address_for_driver(const CopyEnd& end) {
    return (kind_of(end) == MemoryKind::pinned ? as_plain(end) : end).bytes.address;
}

Direction direction_between(MemoryKind from, MemoryKind to) {
    if (from == MemoryKind::device) {
        return to == MemoryKind::device   ? Direction::on_device
               : to == MemoryKind::pinned ? Direction::to_host
                                          : Direction::inferred;
    }
    const bool uploads = from == MemoryKind::pinned && to == MemoryKind::device;
    return uploads ? Direction::to_device : Direction::inferred;
}

/// Calls `move(piece)` for parts of the copy that have one plane, and at most `most` bytes.
Result<> in_pieces(const Copy& copy, std::size_t most, FunctionRef<Result<>(const Copy&)> move) {
    const CopySize& size = copy.size;
    const std::size_t width = std::min(size.width, most);
    const std::size_t rows = std::min(size.rows, most / width);
    for (std::size_t plane = 0; plane < size.planes; ++plane) {
        for (std::size_t row = 0; row < size.rows; row += rows) {
            for (std::size_t column = 0; column < size.width; column += width) {
                const CopySize piece{std::min(width, size.width - column),
                                     std::min(rows, size.rows - row)};
                const auto cut = [&](const CopyEnd& end) {
                    const std::size_t bytes =
                        pitched_length(piece.rows, end.row_pitch, piece.width);
                    return CopyEnd{{end.bytes.owner, end.at(plane, row) + column, bytes},
                                   end.row_pitch};
                };
                ACCEL_TRY(move({cut(copy.from), cut(copy.to), piece}));
            }
        }
    }
    return success();
}

/// The rows of `piece`, with no gaps, at a plain address.
CopyEnd packed_at(void* address, const Copy& piece) {
    return {{nullptr, address, piece.size.bytes()}, piece.size.width};
}

Result<> issue_and_wait(const DeviceMemory& device, const DriverCopy& calls) {
    return device.staging.now(
        [&](QueueDriver& driver, StreamHandle stream) { return calls.issue(driver, stream); });
}

Result<> upload_through_pinned(const DeviceMemory& device, const Copy& copy) {
    const std::size_t most = std::min(copy.size.bytes(), Staging::min_bytes(Direction::to_device));
    ACCEL_TRY(const auto room, device.pool.take(MemoryKind::pinned, most));
    return in_pieces(copy, most, [&](const Copy& piece) {
        const CopyEnd pinned = packed_at(room->address, piece);
        copy_on_host({piece.from, pinned, piece.size});
        return issue_and_wait(device, DriverCopy({pinned, piece.to, piece.size}));
    });
}

/// One end is the device's memory. The other is too, or the host can reach it.
Result<> copy_through_driver(const DeviceMemory& device, Copy copy) {
    for (CopyEnd* end : {&copy.from, &copy.to}) {
        if (!end->is_on(device)) {
            *end = as_plain(*end);
        }
    }
    const DriverCopy calls(copy);
    const bool is_staged = (copy.from.is_plain() || copy.to.is_plain()) && copy.size.is_linear() &&
                           copy.size.width >= Staging::min_bytes(calls.direction());
    const auto attempt = [&] {
        if (is_staged) {
            return device.staging.copy(copy.to.at(0), copy.from.at(0), copy.size.width,
                                       calls.direction());
        }
        return copy.from.is_plain() && device.traits.may_lose_plain_uploads
                   ? upload_through_pinned(device, copy)
                   : issue_and_wait(device, calls);
    };
    return device.gate.call([&] { return device.pool.retrying(attempt); });
}

Result<> relay(const Copy& copy) {
    const std::size_t most = std::min(copy.size.bytes(), relay_bytes);
    const auto room = std::make_unique_for_overwrite<std::byte[]>(most);
    return in_pieces(copy, most, [&](const Copy& piece) -> Result<> {
        const CopyEnd host = packed_at(room.get(), piece);
        ACCEL_TRY(
            copy_through_driver(copy.from.bytes.owner->device(), {piece.from, host, piece.size}));
        return copy_through_driver(copy.to.bytes.owner->device(), {host, piece.to, piece.size});
    });
}

Result<> route(const Copy& copy) {
    if (is_on_host(copy.from) && is_on_host(copy.to)) {
        copy_on_host(copy);
        return success();
    }
    const DeviceMemory& device = (is_on_host(copy.to) ? copy.from : copy.to).bytes.owner->device();
    if (copy.from.is_on(device) || is_on_host(copy.from)) {
        return copy_through_driver(device, copy);
    }
    ACCEL_TRY(const bool is_direct, device.gate.call([&] {
        return device.driver.connect(copy.from.bytes.owner->device().driver);
    }));
    if (!is_direct) {
        return relay(copy);
    }
    return device.gate.call([&] {
        return device.pool.retrying([&] { return issue_and_wait(device, DriverCopy(copy)); });
    });
}

} // namespace

Result<Copy> Copy::linear(Bytes from, Bytes to, std::size_t element_size) {
    if (from.size != to.size) {
        return fail(ErrorKind::invalid_argument,
                    "cannot copy {} elements into {}: the lengths must be equal, so copy a view",
                    from.size / element_size, to.size / element_size);
    }
    return unless_overlapping({{from}, {to}, {from.size}});
}

Result<Copy> Copy::pitched(Bytes from, Layout from_layout, Bytes to, Layout to_layout,
                           Extent extent, std::size_t element_size) {
    ACCEL_TRY(const CopyEnd source, locate(from, from_layout, extent, element_size, "source"));
    ACCEL_TRY(const CopyEnd target, locate(to, to_layout, extent, element_size, "target"));
    CopySize size{extent.width * element_size, extent.height, extent.depth};
    // Whatever is contiguous at both ends becomes one longer run.
    if (source.plane_pitch == source.row_pitch * size.rows &&
        target.plane_pitch == target.row_pitch * size.rows) {
        size.rows *= std::exchange(size.planes, 1);
    }
    if (source.row_pitch == size.width && target.row_pitch == size.width) {
        size.width *= std::exchange(size.rows, 1);
    }
    return unless_overlapping({source, target, size});
}

DriverCopy::DriverCopy(const Copy& copy)
    : request_{address_for_driver(copy.to),
               address_for_driver(copy.from),
               copy.size.width,
               direction_between(kind_of(copy.from), kind_of(copy.to)),
               copy.size.rows,
               copy.to.row_pitch,
               copy.from.row_pitch},
      planes_(copy.size.planes), to_plane_pitch_(copy.to.plane_pitch),
      from_plane_pitch_(copy.from.plane_pitch) {
    if (request_.direction == Direction::on_device &&
        !copy.from.is_on(copy.to.bytes.owner->device())) {
        request_.direction = Direction::inferred;
    }
}

Result<> DriverCopy::issue(QueueDriver& driver, StreamHandle stream) const {
    for (std::size_t plane = 0; plane < planes_; ++plane) {
        CopyRequest request = request_;
        request.to = static_cast<std::byte*>(request.to) + plane * to_plane_pitch_;
        request.from = static_cast<const std::byte*>(request.from) + plane * from_plane_pitch_;
        ACCEL_TRY(driver.copy(stream, request));
    }
    return success();
}

void copy_on_host(const Copy& copy) {
    const CopyEnd from = as_plain(copy.from);
    const CopyEnd to = as_plain(copy.to);
    for (std::size_t plane = 0; plane < copy.size.planes; ++plane) {
        for (std::size_t row = 0; row < copy.size.rows; ++row) {
            std::memmove(to.at(plane, row), from.at(plane, row), copy.size.width);
        }
    }
}

Result<> copy_now(const Copy& copy) {
    return access_on_host(copy.source(), copy.target(), [&] { return route(copy); });
}

} // namespace accel::detail
