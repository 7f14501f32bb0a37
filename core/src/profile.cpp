#include "device_state.hpp"

#include <accel/profile.hpp>

namespace accel {

using namespace detail;

namespace {

struct Profiling {
    DeviceState& device;

    ~Profiling() { device.defer(device.driver().set_profiling(false)); }
};

bool can_mark(const Device& device) { return state_of(device).is_usable() && !is_serving(); }

} // namespace

Result<Profile> Profile::start(const Device& device) {
    DeviceState& state = state_of(device);
    return state.call([&]() -> Result<Profile> {
        ACCEL_TRY(state.require(state.info().capabilities.profiler, "starting the profiler"));
        ACCEL_TRY(state.driver().set_profiling(true));
        return Profile(state.share(std::unique_ptr<Profiling>(new Profiling{state})));
    });
}

ProfileRange::ProfileRange(Device device, const char* name) : device_(std::move(device)) {
    if (can_mark(device_)) {
        state_of(device_).platform().push_range(name != nullptr ? name : "");
    }
}

ProfileRange::~ProfileRange() {
    if (can_mark(device_)) {
        state_of(device_).platform().pop_range();
    }
}

} // namespace accel
