// For a caller that launches on another library's streams, and seldom waits. Each of these takes a
// stream from Device::borrow_stream.
#pragma once

#include <accel/stream.hpp>

namespace accel::detail {

/// Promises that its handle is valid until exit, which saves an event after most launches.
void note_lasting(const Stream& stream);

/// Whether a kernel of it, or of a captured graph, is known to have failed, so that a wait is worth
/// its cost. This costs next to nothing.
bool has_failure(const Stream& stream);

/// False while the user captures it.
bool can_wait(const Stream& stream);

} // namespace accel::detail
