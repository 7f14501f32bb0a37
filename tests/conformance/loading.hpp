// The check that a kernel has been loaded before its first launch.
#pragma once

#include "support.hpp"

#include "kernels/services.hpp"

namespace conformance {

/// Expects `first_launch` to return while a kernel of kernels/services.hpp runs on another stream.
/// A driver that loads the new kernel only now waits for the running one.
inline void check_launches_beside_a_kernel(const std::function<Result<>(Stream&)>& first_launch) {
    const Capture capture;
    std::atomic<bool> running = false;
    std::atomic<bool> launched = false;
    std::atomic<bool> waited_in_vain = false;
    const Stream polling = new_stream();
    Stream other = new_stream();
    // A stream's first launch pins memory, for which a driver may wait as well.
    must(launch<kernels::print_and_poll>(other, Threads{1}, [] { return true; }));
    must(other.wait());

    must(launch<kernels::print_and_poll>(polling, Threads{1}, [&] {
        running = true;
        waited_in_vain = !eventually(launched);
        return true;
    }));
    CHECK(eventually(running));
    const Result<> result = first_launch(other);
    launched = true;
    must(result);
    must(polling.wait());
    must(other.wait());
    CHECK(!waited_in_vain);
}

} // namespace conformance
