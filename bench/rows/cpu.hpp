#pragma once

#include "../row.hpp"

#include <accel/accel.hpp>

namespace bench {

/// The device has a worker for each core that the process may use when it first calls this.
inline accel::Device open_cpu() {
    auto opened = accel::Device::open("cpu");
    if (!opened && opened.error().kind() == accel::ErrorKind::no_device) {
        throw Skipped("it needs the CPU backend");
    }
    return opened.value();
}

} // namespace bench
