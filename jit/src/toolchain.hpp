#pragma once

#include "files.hpp"

#include <accel/device_info.hpp>

namespace accel::detail::building {

/// What compiles kernels for one device: clang, and the folder that jit/Home.cmake describes.
struct Toolchain {
    /// Throws with what to install if something is missing.
    Toolchain(std::string_view usual_home, const DeviceInfo& device);

    /// It changes when any of the compilers or their libraries does.
    [[nodiscard]] std::string stamp() const;

    fs::path home;
    fs::path clang;
    fs::path lld;
    /// "cpu", "sm_90", "gfx1100".
    std::string target;
};

} // namespace accel::detail::building
