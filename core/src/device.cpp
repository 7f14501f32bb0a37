#include "registry.hpp"
#include "stream_state.hpp"

#include <cstdlib>

namespace accel {

using namespace detail;

namespace {

template <class Handle, class State>
Result<Handle> handle_of(Result<std::shared_ptr<State>> state) {
    ACCEL_TRY(state);
    return Access::make<Handle>(std::move(state).value());
}

} // namespace

Result<Device> Device::open() {
    const char* name = std::getenv("ACCEL_DEVICE");
    if (name == nullptr || *name == '\0') {
        return handle_of<Device>(open_default_device());
    }
    auto device = open(name);
    if (!device) {
        return prefixed("ACCEL_DEVICE", device.error());
    }
    return device;
}

Result<Device> Device::open(std::string_view name) {
    ACCEL_TRY(const auto parsed, parse_device_name(name));
    return handle_of<Device>(open_device(parsed));
}

Result<Device> Device::adopt(Backend backend, void* native_handle) {
    return handle_of<Device>(adopt_device(backend, native_handle));
}

std::vector<BackendInfo> Device::backends() {
    return {describe_backend(Backend::cuda), describe_backend(Backend::hip),
            describe_backend(Backend::cpu)};
}

std::vector<DeviceInfo> Device::list() {
    std::vector<DeviceInfo> devices;
    for (const BackendInfo& backend : backends()) {
        devices.insert(devices.end(), backend.devices.begin(), backend.devices.end());
    }
    return devices;
}

const DeviceInfo& Device::info() const noexcept { return state_->info(); }

void* Device::native_handle() const {
    return info().capabilities.native_handles ? state_->driver().native_context() : nullptr;
}

Result<MemoryUsage> Device::memory_usage() const {
    return state_->call([&]() -> Result<MemoryUsage> {
        ACCEL_TRY(const auto free, state_->driver().free_memory());
        const Pool::Totals totals = state_->pool().totals(MemoryKind::device);
        return MemoryUsage{free, totals.in_use, totals.cached};
    });
}

Result<> Device::trim() const {
    return state_->call([&] { return state_->pool().trim(Pool::Trim::all); });
}

Result<Stream> Device::create_stream(Priority priority) const {
    return state_->call([&] { return handle_of<Stream>(state_->create_stream(priority)); });
}

Result<Stream> Device::adopt_stream(void* native_handle) const {
    return state_->call([&] {
        return handle_of<Stream>(state_->adopt_stream(static_cast<StreamHandle>(native_handle)));
    });
}

Result<> Device::wait() const {
    return state_->call([&] { return state_->wait(); });
}

Result<> Device::set_print_sink(Callable<void(std::string_view)> sink) const {
    return state_->call([&]() -> Result<> {
        state_->sink().set(std::move(sink));
        return success();
    });
}

Result<> Device::set_heap(HeapOptions options) const {
    return state_->call([&] { return state_->heaps().configure(options); });
}

Result<> Device::reset_heap() const { return set_heap(state_->heaps().options()); }

Result<HeapUsage> Device::heap_usage() const {
    return state_->call([&] { return state_->heaps().usage(); });
}

Result<> Device::set_stack_size(std::size_t bytes) const {
    return state_->call([&] { return state_->set_stack_size(bytes); });
}

} // namespace accel
