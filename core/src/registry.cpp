#include "registry.hpp"

#include "stream_state.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>
#include <thread>

namespace accel::detail {
namespace {

/// How long exit waits for unfinished work, so that a kernel which never ends cannot hang it.
constexpr std::chrono::seconds exit_patience{5};

struct OpenDevice {
    /// Kept until exit, as the vendors' runtimes do: a context takes most of a second to make.
    std::shared_ptr<Driver> driver;
    std::weak_ptr<DeviceState> state;
};

struct LoadedBackend {
    Platform* platform = nullptr;
    /// Why it can no longer be used.
    const char* disabled = nullptr;
    std::map<int, OpenDevice> devices;
};

struct Registry {
    std::mutex mutex;
    std::array<LoadedBackend, 3> backends;

    LoadedBackend& operator[](Backend backend) {
        return backends.at(static_cast<std::size_t>(backend));
    }
};

Registry& registry();

void after_fork_in_child() {
    static constexpr const char* reason =
        "a forked child cannot use a device or a GPU driver that its parent opened; open it only "
        "after the fork, or exec";
    for (LoadedBackend& backend : registry().backends) {
        for (auto& [ordinal, device] : backend.devices) {
            if (const auto state = device.state.lock()) {
                state->disable(reason);
            }
        }
        abandon(new auto(std::exchange(backend.devices, {})));
        if (backend.platform != nullptr && &backend != &registry()[Backend::cpu]) {
            backend.disabled = reason;
        }
    }
    replace_janitor();
    registry().mutex.unlock();
}

Registry& registry() {
    // Never destroyed: handles may be dropped after static destructors have run.
    static Registry& instance = []() -> Registry& {
        // accel's threads and exit handlers must outlive a dlclose.
        pin_library_of(reinterpret_cast<const void*>(&after_fork_in_child));
        pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                       after_fork_in_child);
        return *new Registry;
    }();
    return instance;
}

void finish_work(DeviceState& device, std::chrono::steady_clock::time_point deadline) {
    for (const auto& stream : device.streams()) {
        while (std::chrono::steady_clock::now() < deadline) {
            if (const auto done = stream->is_done(); !done || done.value()) {
                break;
            }
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }
}

/// Registered after the driver has loaded, so it runs before the driver's own teardown. It lets
/// pending text arrive, and keeps handles that outlive it away from the driver.
template <Backend B>
void at_exit() {
    static constexpr const char* reason = "the process is exiting, and the driver has shut down";
    const auto deadline = std::chrono::steady_clock::now() + exit_patience;
    janitor().wait_until_idle(deadline);

    std::unique_lock lock(registry().mutex);
    LoadedBackend& backend = registry()[B];
    auto devices = std::exchange(backend.devices, {});
    if (B != Backend::cpu) {
        backend.disabled = reason;
    }
    lock.unlock();

    if (is_serving()) {
        abandon(new auto(devices));
    }
    for (const auto& [ordinal, device] : devices) {
        if (const auto state = device.state.lock()) {
            if (!is_serving()) {
                finish_work(*state, deadline);
            }
            if (B != Backend::cpu) {
                state->disable(reason);
            }
        }
    }
}

Result<Platform*> load(Backend backend) {
#if ACCEL_HAS_CUDA
    if (backend == Backend::cuda) {
        return load_cuda();
    }
#endif
#if ACCEL_HAS_HIP
    if (backend == Backend::hip) {
        return load_hip();
    }
#endif
#if ACCEL_HAS_CPU
    if (backend == Backend::cpu) {
        return load_cpu();
    }
#endif
    return fail(ErrorKind::no_device,
                "this build has no {0} backend: add {0} to the CMake setting ACCEL_BACKEND",
                to_string(backend));
}

/// With the registry locked.
Result<Platform*> platform_of(Backend backend) {
    LoadedBackend& loaded = registry()[backend];
    if (loaded.disabled != nullptr) {
        return Error(ErrorKind::driver, loaded.disabled);
    }
    if (loaded.platform == nullptr) {
        ACCEL_TRY(loaded.platform, load(backend));
        static constexpr std::array handlers{at_exit<Backend::cuda>, at_exit<Backend::hip>,
                                             at_exit<Backend::cpu>};
        static_cast<void>(std::atexit(handlers.at(static_cast<std::size_t>(backend))));
    }
    return loaded.platform;
}

std::string id_of(DeviceName name) {
    return to_text("{}:{}", to_string(name.backend), name.ordinal);
}

Result<DeviceInfo> describe(Platform& platform, DeviceName name) {
    ACCEL_TRY(auto info, platform.describe(name.ordinal));
    info.id = id_of(name);
    return info;
}

Result<std::shared_ptr<DeviceState>> open_unnamed(DeviceName name) {
    const std::lock_guard lock(registry().mutex);
    ACCEL_TRY(auto* platform, platform_of(name.backend));
    if (name.ordinal >= platform->device_count()) {
        return fail(ErrorKind::no_device, "there is no such device: the last one is {}",
                    id_of({name.backend, platform->device_count() - 1}));
    }
    OpenDevice& device = registry()[name.backend].devices[name.ordinal];
    if (auto state = device.state.lock()) {
        return state;
    }
    ACCEL_TRY(auto info, describe(*platform, name));
    std::shared_ptr<Driver> driver = device.driver;
    if (!driver) {
        ACCEL_TRY(driver, platform->open(name.ordinal));
    }
    if (name.backend != Backend::cpu) {
        device.driver = driver;
    }
    auto state = DeviceState::create(*platform, std::move(driver), std::move(info));
    device.state = state;
    return state;
}

/// A serving thread must not wait for the registry, which is held across driver calls.
Result<> refuse_while_serving() {
    if (is_serving()) {
        return fail(ErrorKind::invalid_argument, "devices cannot be opened or listed from a host "
                                                 "function, a print sink or a stream callback");
    }
    return success();
}

} // namespace

void pin_library_of(const void* address) {
    Dl_info library{};
    if (dladdr(address, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

Result<std::shared_ptr<DeviceState>> open_device(DeviceName name) {
    ACCEL_TRY(refuse_while_serving());
    auto state = open_unnamed(name);
    if (!state) {
        return prefixed("cannot open " + id_of(name), state.error());
    }
    return state;
}

Result<std::shared_ptr<DeviceState>> open_default_device() {
    std::string reasons;
    for (const Backend backend : {Backend::cuda, Backend::hip, Backend::cpu}) {
        auto state = open_device({backend, 0});
        if (state || state.error().kind() != ErrorKind::no_device) {
            return state;
        }
        reasons += "\n  " + state.error().message();
    }
    return fail(ErrorKind::no_device, "there is no device:{}", reasons);
}

Result<std::shared_ptr<DeviceState>> adopt_device(Backend backend, void* native_handle) {
    ACCEL_TRY(refuse_while_serving());
    if (backend == Backend::cpu) {
        return fail(ErrorKind::unsupported, "adopting a context is unsupported on the CPU");
    }
    std::unique_lock lock(registry().mutex);
    ACCEL_TRY(auto* platform, platform_of(backend));
    ACCEL_TRY(const int ordinal, platform->ordinal_of(native_handle));
    lock.unlock();
    return open_device({backend, ordinal});
}

BackendInfo describe_backend(Backend backend) {
    BackendInfo info;
    info.backend = backend;
    const auto describe_devices = [&]() -> Result<> {
        ACCEL_TRY(refuse_while_serving());
        const std::lock_guard lock(registry().mutex);
        ACCEL_TRY(auto* platform, platform_of(backend));
        if (backend != Backend::cpu) {
            info.version = to_text("{}.{}", platform->version().major, platform->version().minor);
        }
        FirstError first;
        for (int ordinal = 0; ordinal < platform->device_count(); ++ordinal) {
            if (auto device = describe(*platform, {backend, ordinal})) {
                info.devices.push_back(std::move(device).value());
            } else {
                first.note(device.error());
            }
        }
        return first.result();
    };
    if (const Result<> described = describe_devices(); !described) {
        info.problem = described.error().message();
    }
    return info;
}

} // namespace accel::detail
