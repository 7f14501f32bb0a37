// Setting every element of a range to one value.
#pragma once

#include "memory/claims.hpp"

namespace accel::detail {

/// A fill of a range that is not empty.
class Fill {
public:
    Fill(Bytes to, const void* value, std::size_t element_size);

    [[nodiscard]] BufferUse target() const { return {to_, Use::overwrite}; }
    /// Makes the driver calls. It does not use the allocation, which may be gone.
    Result<> issue(QueueDriver& driver, StreamHandle stream) const;
    /// Fills in order with all other work on the buffer, and waits.
    [[nodiscard]] Result<> now() const;

private:
    void on_host() const;

    Bytes to_;
    /// The shortest run of 1, 2 or 4 bytes that the value repeats, or else all of it.
    std::string pattern_;
};

} // namespace accel::detail
