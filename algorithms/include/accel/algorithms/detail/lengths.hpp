// Checking the lengths of a call's ranges.
#pragma once

#include <accel/device.hpp>

namespace accel::detail::algorithms {

inline const DeviceInfo& info_of(const Device& device) { return device.info(); }
/// The stream keeps its device, and so the result, alive.
inline const DeviceInfo& info_of(const Stream& stream) { return stream.device().info(); }

Error wrong_length(const DeviceInfo& device, const char* algorithm, const char* range,
                   std::size_t length, std::size_t wanted);

template <class Where>
Result<> check_length(const Where& where, const char* algorithm, const char* range,
                      std::size_t length, std::size_t wanted) {
    if (length != wanted) {
        return wrong_length(info_of(where), algorithm, range, length, wanted);
    }
    return success();
}

} // namespace accel::detail::algorithms
