#include "code/stack_limit.hpp"

namespace accel::detail {

Result<> StackLimit::apply(std::size_t bytes) {
    return device_.pool.retrying([&] { return device_.modules->set_stack_size(bytes); });
}

Result<> StackLimit::set(std::size_t recursion) {
    ACCEL_TRY(
        require(device_.info.capabilities.stack_size, "setting the stack size", device_.info));
    const std::lock_guard lock(mutex_);
    ACCEL_TRY(apply(std::max(recursion, recursion + largest_frame_)));
    recursion_bytes_ = recursion;
    return success();
}

Result<> StackLimit::make_room_for_frame(std::size_t bytes) {
    // Raising the limit costs memory for every resident thread, which a small frame is not worth.
    constexpr std::size_t small_frame = 512;
    const std::lock_guard lock(mutex_);
    if (!device_.info.capabilities.stack_size || device_.traits.adds_frames_to_stacks ||
        bytes <= std::max(small_frame, largest_frame_)) {
        return success();
    }
    ACCEL_TRY(const std::size_t current, device_.modules->stack_size());
    if (current < recursion_bytes_ + bytes) {
        ACCEL_TRY(apply(recursion_bytes_ + bytes));
    }
    largest_frame_ = bytes;
    return success();
}

} // namespace accel::detail
