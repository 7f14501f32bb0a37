#pragma once

#include "code/program.hpp"

namespace accel::detail {

/// The size of each thread's stack on a device. Where calls recurse, a driver sizes the stack for
/// the kernel's own frame alone, so a large frame is added to the limit here, unless the
/// backend does that itself.
class StackLimit {
public:
    explicit StackLimit(const DeviceCode& device) : device_(device) {}

    /// `recursion` is the stack beyond a kernel's own frame.
    Result<> set(std::size_t recursion);
    /// Never lowers the limit, which the program may have raised through the vendor's API.
    Result<> make_room_for_frame(std::size_t bytes);

private:
    Result<> apply(std::size_t bytes);

    const DeviceCode& device_;
    std::mutex mutex_;
    std::size_t recursion_bytes_ = 1024;
    std::size_t largest_frame_ = 0;
};

} // namespace accel::detail
