#pragma once

#include "queue/queues.hpp"
#include "queue/user_capture.hpp"

namespace accel::detail {

/// One open device. It builds and owns the parts, gives each the others that it needs, and has no
/// behaviour of its own. Only the registry and the public classes' members see it.
class DeviceState : public std::enable_shared_from_this<DeviceState> {
public:
    static Result<std::shared_ptr<DeviceState>>
    create(Platform& platform, std::shared_ptr<Driver> driver, DeviceInfo info);

    // Each part may use those above it, until its own end.
    Platform& platform;
    const std::shared_ptr<Driver> driver;
    const DeviceInfo info;
    const DeviceTraits traits = driver->traits();
    Gate gate{info.id};
    Timelines timelines{gate, *driver};

    Pool pool;
    Staging staging{info, traits, gate, *driver, pool};
    const DeviceMemory memory{info, traits, gate, *driver, timelines, pool, staging};

    const DeviceCode code{info, traits, platform.version(), gate, pool, *driver, driver->modules()};
    StackLimit stack{code};
    EmbeddedKernels kernels;

    Sink sink;
    Heaps heaps{memory};
    const DeviceServices services{memory, sink, kernels};

    const DeviceQueues queue_parts{memory,  services,         heaps,
                                   *driver, driver->graphs(), driver->interop()};
    UserCaptures user_captures{queue_parts};
    Queues queues{queue_parts};

private:
    DeviceState(Platform& owner, std::shared_ptr<Driver> opened, DeviceInfo described,
                bool allocates_exactly, VariantSettings variants);
};

} // namespace accel::detail
