#include "device/registry.hpp"

#include <cstdlib>

namespace accel::detail {
namespace {

struct OpenDevice {
    /// Kept until exit, as the vendors' runtimes do: a context takes most of a second to make.
    std::shared_ptr<Driver> driver;
    std::weak_ptr<DeviceState> state;
    std::shared_ptr<DeviceState> kept_open;
};

struct LoadedBackend {
    Platform* platform = nullptr;
    bool has_shut_down = false;
    std::map<int, OpenDevice> devices;
};

struct Registry {
    /// Held across driver calls.
    std::mutex mutex;
    std::array<LoadedBackend, backend_count> backends;
};

/// The generation of the process that loaded each vendor's driver, or 0.
constinit std::array<std::atomic<unsigned>, backend_count> loaded_by{};

std::size_t index_of(Backend backend) { return static_cast<std::size_t>(backend); }

/// Registered after the driver has loaded, so it runs before the driver's own teardown. It lets
/// pending text arrive, and keeps handles that outlive it away from the driver.
template <std::size_t Index>
void at_exit() {
    const bool has_vendor_driver = backend_table[Index].has_vendor_driver;
    cleanup_worker().wait_until_idle(exit_deadline());

    auto& registry = process_wide<Registry>();
    std::unique_lock lock(registry.mutex);
    auto devices = std::exchange(registry.backends[Index].devices, {});
    registry.backends[Index].has_shut_down = has_vendor_driver;
    lock.unlock();

    if (CallbackScope::is_active()) {
        abandon(new auto(devices));
    }
    for (auto& [ordinal, device] : devices) {
        if (const auto state = device.state.lock(); state && !CallbackScope::is_active()) {
            state->timelines.finish_all_by(exit_deadline());
            state->gate.defer(state->user_captures.collect());
            state->user_captures.release_memory();
        }
        device.kept_open.reset();
        if (const auto state = device.state.lock(); state && has_vendor_driver) {
            state->gate.shut();
        }
    }
    Platform* const platform = registry.backends[Index].platform;
    if (platform != nullptr && platform->abandon_callbacks()) {
        // A drop that was waiting for the callback must leave the driver before its teardown.
        cleanup_worker().wait_until_idle(std::chrono::steady_clock::now() +
                                         std::chrono::seconds(1));
    }
}

/// With the registry locked.
Result<Platform*> platform_of(Backend backend) {
    const std::size_t index = index_of(backend);
    const BackendEntry& entry = backend_table.at(index);
    LoadedBackend& loaded = process_wide<Registry>().backends.at(index);
    if (loaded.has_shut_down) {
        return Error(ErrorKind::driver, refusal_at_exit);
    }
    if (loaded.platform != nullptr) {
        return loaded.platform;
    }
    if (entry.load == nullptr) {
        return fail(ErrorKind::no_device,
                    "this build has no {0} backend: add {0} to the CMake setting ACCEL_BACKEND",
                    to_string(backend));
    }
    if (entry.has_vendor_driver && loaded_by.at(index) != 0) {
        return Error(ErrorKind::driver, refusal_after_fork);
    }
    // accel's threads and exit handlers must outlive a dlclose.
    pin_library_of(&backend_table);
    // Before it loads, since another thread may fork meanwhile.
    loaded_by.at(index) = process_generation();
    Result<Platform*> platform = without_throwing(entry.load);
    if (!platform) {
        loaded_by.at(index) = 0;
        return platform;
    }
    static constexpr std::array<void (*)(), backend_count> handlers{at_exit<0>, at_exit<1>,
                                                                    at_exit<2>};
    static_cast<void>(std::atexit(handlers.at(index)));
    return loaded.platform = platform.value();
}

/// Calls `use(platform)` with the registry locked.
template <class Use>
auto with_platform(Backend backend, const Use& use) -> decltype(use(std::declval<Platform&>())) {
    return without_throwing([&]() -> decltype(use(std::declval<Platform&>())) {
        if (CallbackScope::is_active()) {
            return fail(ErrorKind::invalid_argument,
                        "devices cannot be opened or listed from a host "
                        "function, a print sink or a stream callback");
        }
        // So that the thread is known to be ending if it calls exit().
        this_thread_id();
        const std::lock_guard lock(process_wide<Registry>().mutex);
        const SignalsBlocked for_the_drivers_threads;
        ACCEL_TRY(auto* platform, platform_of(backend));
        return use(*platform);
    });
}

std::string id_of(DeviceName name) {
    return to_text("{}:{}", to_string(name.backend), name.ordinal);
}

Result<DeviceInfo> describe(Platform& platform, DeviceName name) {
    ACCEL_TRY(auto info, platform.describe(name.ordinal));
    info.id = id_of(name);
    return info;
}

/// With the registry locked.
Result<std::shared_ptr<DeviceState>> open_on(Platform& platform, DeviceName name) {
    if (name.ordinal >= platform.device_count()) {
        return fail(ErrorKind::no_device, "there is no such device: the last one is {}",
                    id_of({name.backend, platform.device_count() - 1}));
    }
    const std::size_t index = index_of(name.backend);
    OpenDevice& device = process_wide<Registry>().backends.at(index).devices[name.ordinal];
    if (auto state = device.state.lock()) {
        return state;
    }
    ACCEL_TRY(auto info, describe(platform, name));
    std::shared_ptr<Driver> driver = device.driver;
    if (!driver) {
        ACCEL_TRY(driver, platform.open(name.ordinal));
    }
    if (backend_table.at(index).has_vendor_driver) {
        device.driver = driver;
    }
    ACCEL_TRY(auto state, DeviceState::create(platform, std::move(driver), std::move(info)));
    device.state = state;
    return state;
}

struct RankedDevice {
    DeviceClass kind;
    DeviceName name;
};

Result<RankedDevice> best_device_of(Backend backend) {
    return with_platform(backend, [&](Platform& platform) -> Result<RankedDevice> {
        ACCEL_TRY(const DeviceClass first, platform.class_of(0));
        RankedDevice best{first, {backend, 0}};
        for (int ordinal = 1;
             best.kind != DeviceClass::discrete_gpu && ordinal < platform.device_count();
             ++ordinal) {
            ACCEL_TRY(const DeviceClass kind, platform.class_of(ordinal));
            if (kind < best.kind) {
                best = {kind, {backend, ordinal}};
            }
        }
        return best;
    });
}

} // namespace

Result<std::shared_ptr<DeviceState>> open_device(DeviceName name) {
    auto state =
        with_platform(name.backend, [&](Platform& platform) { return open_on(platform, name); });
    if (!state) {
        return prefixed("cannot open " + id_of(name), state.error());
    }
    return state;
}

Result<std::shared_ptr<DeviceState>> open_default_device() {
    std::optional<RankedDevice> best;
    std::string reasons;
    for (const BackendEntry& entry : backend_table) {
        const Result<RankedDevice> found = best_device_of(entry.backend);
        if (found) {
            best = best && best->kind <= found.value().kind ? *best : found.value();
        } else if (!best) {
            Error error = prefixed("cannot open " + id_of({entry.backend, 0}), found.error());
            if (error.kind() != ErrorKind::no_device) {
                return error;
            }
            reasons += "\n  " + error.message();
        }
        if (best && best->kind == DeviceClass::discrete_gpu) {
            break;
        }
    }
    if (!best) {
        return fail(ErrorKind::no_device, "there is no device:{}", reasons);
    }
    return open_device(best->name);
}

Result<std::shared_ptr<DeviceState>> adopt_device(Backend backend, void* native_handle) {
    ACCEL_TRY(const int ordinal, with_platform(backend, [&](Platform& platform) {
                  return platform.ordinal_of(native_handle);
              }));
    return open_device({backend, ordinal});
}

void keep_open(DeviceState& device) {
    auto& registry = process_wide<Registry>();
    const std::lock_guard lock(registry.mutex);
    for (auto& [ordinal, open] : registry.backends.at(index_of(device.info.backend)).devices) {
        if (!open.kept_open && id_of({device.info.backend, ordinal}) == device.info.id) {
            open.kept_open = device.shared_from_this();
        }
    }
}

BackendDescription describe_backend(Backend backend) {
    BackendDescription description;
    const Result<> described = with_platform(backend, [&](Platform& platform) {
        if (const Version version = platform.version(); version != Version{}) {
            description.version = to_text("{}.{}", version.major, version.minor);
        }
        const auto add = [&](int ordinal) -> Result<> {
            ACCEL_TRY(auto info, describe(platform, {backend, ordinal}));
            ACCEL_TRY(const DeviceClass kind, platform.class_of(ordinal));
            description.devices.push_back(std::move(info));
            description.classes.push_back(kind);
            return success();
        };
        FirstError first;
        for (int ordinal = 0; ordinal < platform.device_count(); ++ordinal) {
            first.note(add(ordinal));
        }
        return first.result();
    });
    if (!described) {
        description.problem = described.error().message();
    }
    return description;
}

} // namespace accel::detail
