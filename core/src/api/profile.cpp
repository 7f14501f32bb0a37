#include "api/handles.hpp"

#include <accel/profile.hpp>

namespace accel {

using namespace detail;

namespace {

struct Profiling {
    DeviceState& device;

    ~Profiling() { device.gate.defer(device.driver->interop()->set_profiling(false)); }
};

/// Null where no range can be marked.
Platform* platform_to_mark(const Device& device) {
    DeviceState* const state = Access::state(device).get();
    return state != nullptr && state->gate.is_open() ? &state->platform : nullptr;
}

} // namespace

Result<Profile> Profile::start(const Device& device) {
    return call(device, [](DeviceState& state) -> Result<Profile> {
        ACCEL_TRY(require(state.info.capabilities.profiler, "starting the profiler", state.info));
        ACCEL_TRY(state.driver->interop()->set_profiling(true));
        return Profile(state.gate.share(std::unique_ptr<Profiling>(new Profiling{state})));
    });
}

ProfileRange::ProfileRange(Device device, const char* name) : device_(std::move(device)) {
    if (Platform* platform = platform_to_mark(device_)) {
        platform->push_range(name != nullptr ? name : "");
    }
}

ProfileRange::~ProfileRange() {
    if (Platform* platform = platform_to_mark(device_)) {
        platform->pop_range();
    }
}

} // namespace accel
