// The locks under which a kernel's threads initialise the statics of functions, on the CPU.
#pragma once

namespace accel::detail {

struct StaticGuard;

/// The guard of the innermost static that the running thread is initialising, or null.
extern __thread StaticGuard* held_guards;

/// Unlocks the guards of a thread that is ending, so that the next thread runs those initialisers.
void abandon_held_guards();

} // namespace accel::detail
