// Talking to the vendor's profiler.
#pragma once

#include <accel/device.hpp>

namespace accel {

/// Collects a profile while it lives, for a profiler that was told to wait for the program.
class Profile {
public:
    static Result<Profile> start(const Device& device);

private:
    explicit Profile(std::shared_ptr<void> state) : state_(std::move(state)) {}
    std::shared_ptr<void> state_;
};

/// Names a scope of this thread on the profiler's timeline, through NVTX or roctx. Without a
/// profiler it does nothing.
class ProfileRange {
public:
    ProfileRange(Device device, const char* name);
    ProfileRange(const ProfileRange&) = delete;
    ProfileRange& operator=(const ProfileRange&) = delete;
    ~ProfileRange();

private:
    Device device_;
};

} // namespace accel
