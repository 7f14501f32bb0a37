#include "device/device_state.hpp"

#include <cstdlib>

namespace accel::detail {
namespace {

Result<bool> wants_exact_allocations() {
    const char* const setting = std::getenv("ACCEL_EXACT_ALLOCATIONS");
    const std::string_view text = setting != nullptr ? setting : "";
    if (!text.empty() && text != "0" && text != "1") {
        return fail(ErrorKind::invalid_argument,
                    "ACCEL_EXACT_ALLOCATIONS is '{}': set it to 1 or 0, or unset it", text);
    }
    return text == "1";
}

} // namespace

DeviceState::DeviceState(Platform& owner, std::shared_ptr<Driver> opened, DeviceInfo described,
                         bool allocates_exactly, VariantSettings variants)
    : platform(owner), driver(std::move(opened)), info(std::move(described)),
      pool(*driver, info.memory, allocates_exactly || traits.shares_host_memory),
      kernels(code, memory, stack, variants) {
    pool.on_trim([this] { return heaps.release_idle(); });
}

Result<std::shared_ptr<DeviceState>>
DeviceState::create(Platform& platform, std::shared_ptr<Driver> driver, DeviceInfo info) {
    ACCEL_TRY(const bool is_exact, wants_exact_allocations());
    ACCEL_TRY(const auto variants, VariantSettings::from_environment());
    std::shared_ptr<DeviceState> device(
        new DeviceState(platform, std::move(driver), std::move(info), is_exact, variants),
        [](DeviceState* dropped) { dropped->gate.drop(dropped, nullptr, Drop::may_wait); });
    device->gate.set_owner(device);
    return device;
}

} // namespace accel::detail
