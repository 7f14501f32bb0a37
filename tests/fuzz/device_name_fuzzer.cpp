// Any text as the argument of Device::open or the value of ACCEL_DEVICE.
#include "device/device_name.hpp"
#include "fuzz.hpp"

#include <string>

using namespace accel;
using fuzz::require;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto name = detail::parse_device_name({reinterpret_cast<const char*>(data), size});
    if (!name) {
        require(name.error().kind() == ErrorKind::invalid_argument,
                "a bad name is an argument error");
        return 0;
    }
    const auto [backend, ordinal] = name.value();
    require(ordinal >= 0, "an ordinal is not negative");
    const auto again =
        detail::parse_device_name(to_string(backend) + (':' + std::to_string(ordinal)));
    require(again && again.value().backend == backend && again.value().ordinal == ordinal,
            "a device's id names that device");
    return 0;
}
