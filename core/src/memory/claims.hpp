// Giving each access to buffers its place in the order of all of them.
//
// A claim finds what conflicts with an access and records the access, in one step. The work that it
// finds may still be on its way into its stream, which Timeline then waits for.
#pragma once

#include "memory/allocation.hpp"

namespace accel::detail {

/// What a piece of work comes after.
struct Dependencies {
    /// The unfinished work of other streams that it must follow.
    Points conflicts;
    /// What its outputs derive from.
    Lineage lineage;
};

/// Claims buffers of one device for a stream's work, and replaces `found`. Whatever happens next,
/// the caller must not let `work` end before `found.conflicts`, even if this throws.
void claim(Timelines& timelines, std::span<const BufferUse> uses, Point work, bool can_fail,
           Dependencies& found);

/// Calls `access` once the host may make both uses, which may be of any devices or of plain memory.
/// Conflicting work that is enqueued meanwhile waits for it. If what is read derives from a failure
/// that this thread is to be told of, this returns the failure instead.
Result<> access_on_host(BufferUse first, BufferUse second, FunctionRef<Result<>()> access);

} // namespace accel::detail
