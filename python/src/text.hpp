// The way of kernels' text to sys.stdout.
//
// A kernel stalls until its sink returns, and whoever holds the GIL may be waiting for that kernel.
// So the sink only queues the text, and a thread of its own takes the GIL to write it.
#pragma once

#include "errors.hpp"

namespace accel::python {

/// The devices' sink. It needs no GIL.
void queue_text(std::string_view text);

/// Returns once all that has been queued has been written.
void write_text();

/// As without_gil, for a call that waits for kernels. Their text is written even if they fail.
template <class Body>
void finish(const Body& body) {
    const Result<> outcome = [&] {
        const ReleasedGil released;
        return body();
    }();
    write_text();
    outcome.value();
}

/// Ends the thread, which must not take the GIL of an interpreter that is ending.
void stop_writing_text();

/// For a forked child, which has no such thread and must not repeat its parent's text.
void forget_text();

} // namespace accel::python
