#include <accel/algorithms/detail/checks.hpp>

namespace accel::detail::algorithms {

Error refusal(const DeviceInfo& device, const char* algorithm, const std::string& problem) {
    return {ErrorKind::invalid_argument, algorithm + (" on " + device.id) + ": " + problem};
}

Error overlap(const DeviceInfo& device, const char* algorithm, const char* ranges,
              bool may_be_same) {
    return refusal(device, algorithm,
                   std::string(ranges) + " overlap, and must be " +
                       (may_be_same ? "apart or the very same range" : "apart"));
}

Error wrong_length(const DeviceInfo& device, const char* algorithm, const char* range,
                   std::size_t length, std::size_t wanted) {
    return refusal(device, algorithm,
                   std::string("the ") + range + " has " + std::to_string(length) +
                       " elements and must have " + std::to_string(wanted) +
                       "; to use part of a buffer, pass buffer.view(offset, count)");
}

} // namespace accel::detail::algorithms
