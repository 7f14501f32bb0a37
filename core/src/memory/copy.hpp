// The shape of a copy, the driver calls that make one, and the route of one that waits.
#pragma once

#include "memory/claims.hpp"

namespace accel::detail {

/// In bytes and rows.
struct CopySize {
    std::size_t width;
    std::size_t rows = 1;
    std::size_t planes = 1;

    [[nodiscard]] bool is_linear() const { return rows == 1 && planes == 1; }
    [[nodiscard]] std::size_t bytes() const { return width * rows * planes; }
};

/// `bytes` reaches from the box's first byte to its last.
struct CopyEnd {
    Bytes bytes;
    std::size_t row_pitch = 0;
    std::size_t plane_pitch = 0;

    [[nodiscard]] std::byte* at(std::size_t plane, std::size_t row = 0) const {
        return static_cast<std::byte*>(bytes.address) + plane * plane_pitch + row * row_pitch;
    }
    [[nodiscard]] bool is_plain() const { return bytes.owner == nullptr; }
    [[nodiscard]] bool is_on(const DeviceMemory& device) const {
        return !is_plain() && &bytes.owner->device() == &device;
    }
};

/// A copy whose ends have been checked.
struct Copy {
    CopyEnd from;
    CopyEnd to;
    CopySize size;

    static Result<Copy> linear(Bytes from, Bytes to, std::size_t element_size);
    static Result<Copy> pitched(Bytes from, Layout from_layout, Bytes to, Layout to_layout,
                                Extent extent, std::size_t element_size);

    [[nodiscard]] BufferUse source() const { return {from.bytes, Use::read}; }
    [[nodiscard]] BufferUse target() const {
        return {to.bytes, size.is_linear() ? Use::overwrite : Use::update};
    }
};

/// The driver calls for a copy each of whose ends is plain memory or belongs to the driver's
/// device or to a peer that it is connected to. It does not refer to the allocations, so it can
/// outlive them.
class DriverCopy {
public:
    explicit DriverCopy(const Copy& copy);

    [[nodiscard]] Direction direction() const { return request_.direction; }
    Result<> issue(QueueDriver& driver, StreamHandle stream) const;

private:
    CopyRequest request_;
    std::size_t planes_;
    std::size_t to_plane_pitch_;
    std::size_t from_plane_pitch_;
};

/// Copies between ends that the host can reach, and that nothing else is using.
void copy_on_host(const Copy& copy);

/// Makes a copy that is not empty, in order with all other work on its buffers, and waits.
Result<> copy_now(const Copy& copy);

} // namespace accel::detail
