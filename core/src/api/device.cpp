#include "api/handles.hpp"
#include "device/registry.hpp"

#include <cstdlib>

namespace accel {

using namespace detail;

namespace {

Result<Device> device_from(Result<std::shared_ptr<DeviceState>> state) {
    ACCEL_TRY(state);
    return Access::make<Device>(std::move(state).value());
}

Result<Stream> stream_from(DeviceState& device, Result<std::unique_ptr<Queue>> made) {
    ACCEL_TRY(const std::shared_ptr<Queue> queue, std::move(made));
    return make_stream(device, queue, queue.get());
}

} // namespace

Result<Device> Device::open() {
    return without_throwing([]() -> Result<Device> {
        const char* name = std::getenv("ACCEL_DEVICE");
        if (name == nullptr || *name == '\0') {
            return device_from(open_default_device());
        }
        auto device = open(name);
        if (!device) {
            return prefixed("ACCEL_DEVICE", device.error());
        }
        return device;
    });
}

Result<Device> Device::open(std::string_view name) {
    return without_throwing([&]() -> Result<Device> {
        ACCEL_TRY(const auto parsed, parse_device_name(name));
        return device_from(open_device(parsed));
    });
}

Result<Device> Device::adopt(Backend backend, void* native_handle) {
    return without_throwing([&] { return device_from(adopt_device(backend, native_handle)); });
}

void detail::report_backends(const Callable<void(const BackendReport&)>& take) {
    for (const BackendEntry& entry : backend_table) {
        const BackendDescription found = describe_backend(entry.backend);
        take({entry.backend, found.version, found.problem, found.devices});
    }
}

void detail::report_devices(const Callable<void(const DeviceInfo&)>& take) {
    std::multimap<DeviceClass, DeviceInfo> ranked;
    for (const BackendEntry& entry : backend_table) {
        const BackendDescription found = describe_backend(entry.backend);
        for (std::size_t i = 0; i < found.devices.size(); ++i) {
            ranked.emplace(found.classes[i], found.devices[i]);
        }
    }
    for (const auto& [kind, info] : ranked) {
        take(info);
    }
}

const DeviceInfo& Device::info() const noexcept {
    static const DeviceInfo none;
    return state_ ? state_->info : none;
}

void* Device::native_handle() const {
    InteropDriver* const interop = state_ ? state_->driver->interop() : nullptr;
    return interop != nullptr ? interop->native_context() : nullptr;
}

Result<bool> Device::copies_directly_from(const Device& other) const {
    return call(other, [&](DeviceState& source) {
        return call(*this, [&](DeviceState& target) -> Result<bool> {
            return &source == &target ? true : target.driver->connect(*source.driver);
        });
    });
}

Result<MemoryUsage> Device::memory_usage() const {
    return call(*this, [](DeviceState& device) -> Result<MemoryUsage> {
        ACCEL_TRY(const auto free, device.driver->free_memory());
        const Pool::Totals totals = device.pool.totals(MemoryKind::device);
        return MemoryUsage{free, totals.in_use, totals.cached};
    });
}

Result<> Device::trim() const {
    return call(*this, [](DeviceState& device) {
        device.queues.trim();
        return device.pool.trim();
    });
}

Result<Stream> Device::create_stream(Priority priority) const {
    return call(*this, [&](DeviceState& device) {
        return stream_from(device, device.queues.create(priority));
    });
}

Result<Stream> Device::adopt_stream(void* native_handle) const {
    return call(*this, [&](DeviceState& device) {
        return stream_from(device, device.queues.adopt(static_cast<StreamHandle>(native_handle)));
    });
}

Result<Stream> Device::borrow_stream(void* native_handle) const {
    return call(*this, [&](DeviceState& device) -> Result<Stream> {
        ACCEL_TRY(const auto queue, device.queues.borrow(static_cast<StreamHandle>(native_handle)));
        keep_open(device);
        return make_stream(device, queue, queue.get(), true);
    });
}

Result<> Device::wait() const {
    return call(*this, [](DeviceState& device) -> Result<> {
        ACCEL_TRY(device.timelines.wait());
        return device.user_captures.collect();
    });
}

Result<> Device::set_print_sink(Callable<void(std::string_view)> sink) const {
    return call(*this, [&](DeviceState& device) -> Result<> {
        device.sink.set(std::move(sink));
        return success();
    });
}

Result<> Device::set_heap(HeapOptions options) const {
    return call(*this, [&](DeviceState& device) { return device.heaps.configure(options); });
}

Result<> Device::reset_heap() const {
    return call(*this,
                [](DeviceState& device) { return device.heaps.configure(device.heaps.options()); });
}

Result<HeapUsage> Device::heap_usage() const {
    return call(*this, [](DeviceState& device) { return device.heaps.usage(); });
}

Result<> Device::set_stack_size(std::size_t bytes) const {
    return call(*this, [&](DeviceState& device) { return device.stack.set(bytes); });
}

} // namespace accel
