// Checking a call's ranges.
#pragma once

#include <accel/device.hpp>

namespace accel::detail::algorithms {

inline const DeviceInfo& info_of(const Device& device) { return device.info(); }
/// The stream keeps its device, and so the result, alive.
inline const DeviceInfo& info_of(const Stream& stream) { return stream.device().info(); }

/// An invalid_argument error, whose message starts with the algorithm and the device.
Error refusal(const DeviceInfo& device, const char* algorithm, const std::string& problem);
Error overlap(const DeviceInfo& device, const char* algorithm, const char* ranges,
              bool may_be_same);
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

/// `ranges` names the two: "the output and the input".
template <class Where, class A, class B>
Result<> check_apart(const Where& where, const char* algorithm, const char* ranges, A& a, B& b,
                     bool may_be_same = false) {
    const Bytes one = bytes_of(a);
    const Bytes other = bytes_of(b);
    const auto start = reinterpret_cast<std::uintptr_t>(one.address);
    const auto other_start = reinterpret_cast<std::uintptr_t>(other.address);
    const bool are_apart = one.size == 0 || other.size == 0 || start + one.size <= other_start ||
                           other_start + other.size <= start;
    if (are_apart || (may_be_same && start == other_start && one.size == other.size)) {
        return success();
    }
    return overlap(info_of(where), algorithm, ranges, may_be_same);
}

/// For an output that has one element for each of the input, and may be the same range.
template <class Where, class In, class Out>
Result<> check_output(const Where& where, const char* algorithm, In& in, Out& out) {
    ACCEL_TRY(check_length(where, algorithm, "output", out.size(), in.size()));
    return check_apart(where, algorithm, "the output and an input", out, in, true);
}

} // namespace accel::detail::algorithms
