#pragma once

#include "../peer/peer.hpp"
#include "../row.hpp"

#include <accel/accel.hpp>

namespace bench {

/// The device that the peers run on.
inline const accel::Device& gpu() {
    static const accel::Device device = [] {
        auto opened = accel::Device::open("cuda:0");
        if (!opened && opened.error().kind() == accel::ErrorKind::no_device) {
            throw Skipped("it needs an NVIDIA GPU");
        }
        return opened.value();
    }();
    return device;
}

inline const accel::Stream& stream() {
    static const accel::Stream created = gpu().create_stream().value();
    return created;
}

/// Waits for what `enqueued` put on the stream.
inline void finish(const accel::Result<>& enqueued) {
    enqueued.value();
    stream().wait().value();
}

/// Runs each side once between `reset` and `is_right`, and then times them.
template <class Ours, class Theirs, class Reset, class Check>
Comparison check_and_compare(Ours ours, Theirs theirs, Reset reset, Check is_right,
                             double seconds) {
    reset();
    ours();
    require(is_right(), "accel's result is wrong");
    reset();
    theirs();
    require(is_right(), "the peer's result is wrong");
    return compare(timed(ours), timed(theirs), seconds);
}

} // namespace bench
