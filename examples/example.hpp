// What the examples share: opening a device, and turning a failure into a message and status 1.
#pragma once

#include "arguments.hpp"

#include <accel/accel.hpp>

#include <cstdio>

namespace example {

/// Device::open(), saying which device it chose.
inline accel::Result<accel::Device> open_device() {
    ACCEL_TRY(auto device, accel::Device::open());
    std::printf("device: %s (%s)\n", device.name().c_str(), device.architecture().c_str());
    std::fflush(stdout);
    return device;
}

/// Returns the program's exit status.
inline int run(accel::Result<> (&body)(const Arguments&), int argc, char** argv,
               std::initializer_list<std::string> argument_names = {}) try {
    body(Arguments(argc, argv, argument_names)).value();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}

} // namespace example
