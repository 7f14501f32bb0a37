#include <accel/algorithms/detail/lengths.hpp>

namespace accel::detail::algorithms {

Error wrong_length(const DeviceInfo& device, const char* algorithm, const char* range,
                   std::size_t length, std::size_t wanted) {
    return {ErrorKind::invalid_argument,
            std::string(algorithm) + " on " + device.id + ": the " + range + " has " +
                std::to_string(length) + " elements and must have " + std::to_string(wanted) +
                "; to use part of a buffer, pass buffer.view(offset, count)"};
}

} // namespace accel::detail::algorithms
