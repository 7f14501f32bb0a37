// `accel devices`: every device, and why a backend has none.
#include "base/errors.hpp"
#include "commands.hpp"
#include "text.hpp"

#include <accel/accel.hpp>

#include <array>
#include <functional>

namespace accel::tool {
namespace {

std::string device_text(const DeviceInfo& device) {
    return fmt::format("  {}  {} ({}), {}, {} compute units, wave size {}\n", device.id,
                       printable(device.name), printable(device.architecture),
                       detail::size_text(device.memory), device.compute_units, device.wave_size);
}

std::string backend_text(const BackendInfo& backend) {
    auto text = fmt::format("{}{}{}\n", to_string(backend.backend),
                            backend.version.empty() ? "" : ", driver ", printable(backend.version));
    for (const auto& device : backend.devices) {
        text += device_text(device);
    }
    if (backend.devices.empty()) {
        text += fmt::format("  no device: {}\n", printable(backend.problem));
    }
    return text;
}

Json axes_json(Dim3 axes) {
    return Json::array(std::array{axes.x, axes.y, axes.z}, std::identity());
}

Json limits_json(const Limits& limits) {
    return Json::object({{"threads_per_block", limits.threads_per_block},
                         {"block", axes_json(limits.block)},
                         {"grid", axes_json(limits.grid)},
                         {"threads_per_axis", limits.threads_per_axis},
                         {"shared_memory_per_block", limits.shared_memory_per_block},
                         {"threads_per_compute_unit", limits.threads_per_compute_unit}});
}

Json capabilities_json(const Capabilities& can) {
    return Json::object({{"managed_memory", can.managed_memory},
                         {"registered_memory", can.registered_memory},
                         {"stream_priorities", can.stream_priorities},
                         {"foreign_modules", can.foreign_modules},
                         {"linker", can.linker},
                         {"stack_size", can.stack_size},
                         {"profiler", can.profiler},
                         {"native_handles", can.native_handles},
                         {"cooperative_launch", can.cooperative_launch},
                         {"texture_units", can.texture_units},
                         {"matrix_cores", can.matrix_cores}});
}

Json device_json(const DeviceInfo& device) {
    return Json::object({{"id", device.id},
                         {"name", device.name},
                         {"architecture", device.architecture},
                         {"memory", device.memory},
                         {"compute_units", device.compute_units},
                         {"wave_size", device.wave_size},
                         {"limits", limits_json(device.limits)},
                         {"capabilities", capabilities_json(device.capabilities)}});
}

Json backend_json(const BackendInfo& backend) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json::null() : text; };
    return Json::object({{"backend", to_string(backend.backend)},
                         {"version", or_null(backend.version)},
                         {"problem", or_null(backend.problem)},
                         {"devices", Json::array(backend.devices, device_json)}});
}

} // namespace

std::string devices(Style style) {
    const auto backends = Device::backends();
    if (style == Style::json) {
        return Json::object({{"backends", Json::array(backends, backend_json)}}).line();
    }
    std::string text;
    for (const auto& backend : backends) {
        text += backend_text(backend);
    }
    return text;
}

} // namespace accel::tool
