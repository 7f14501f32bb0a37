// Checking the lengths of a call's ranges.
#pragma once

#include <accel/device.hpp>

namespace accel::algorithms {

inline const Device& device_of(const Device& device) { return device; }
inline Device device_of(const Stream& stream) { return stream.device(); }

Error wrong_length(const Device& device, const char* algorithm, const char* range,
                   std::size_t length, std::size_t wanted);

template <class Where>
Result<> check_length(const Where& where, const char* algorithm, const char* range,
                      std::size_t length, std::size_t wanted) {
    if (length != wanted) {
        return wrong_length(device_of(where), algorithm, range, length, wanted);
    }
    return success();
}

} // namespace accel::algorithms
