// What a backend implements for one open device: thin calls, and no policy.
//
// Core has validated every argument, never passes an empty size, owns every lifetime, and adds the
// device's name to each error. It never makes a call that needs a missing capability. Every call
// works from any thread, and leaves the thread's current context or device as it found it.
#pragma once

#include "hal/code.hpp"
#include "hal/graphs.hpp"
#include "hal/interop.hpp"
#include "hal/memory.hpp"
#include "hal/queues.hpp"
#include "hal/textures.hpp"

namespace accel::detail {

/// What core needs to know of a device, beyond its DeviceInfo.
struct DeviceTraits {
    /// The host reads and writes device memory directly, and its own checkers watch over it.
    bool shares_host_memory = false;
    /// How many threads run in step, and so share a slot of the text ring.
    std::uint32_t threads_in_step = 1;
    /// About how many groups of such threads one compute unit runs at once.
    std::uint32_t groups_per_compute_unit = 1;
    /// The CMake setting that lists the architectures of this device's images.
    const char* architectures_setting = "";
    /// Streams of one priority share a few hardware queues, so one that is held up holds others.
    bool streams_share_queues = false;
    /// A copy to the device is reliable only from pinned memory.
    bool may_lose_plain_uploads = false;
    /// ModuleDriver::set_stack_size means what a thread gets beyond its kernel's own frame.
    bool adds_frames_to_stacks = false;
    /// A graph that holds a fill is slower than its steps.
    bool fills_slowly_in_graphs = false;
    /// A graph can hold a cooperative launch.
    bool captures_cooperative_launches = false;
    /// For a device that runs the host's code: the widest vectors that a variant may use.
    std::uint32_t vector_bits = 0;
};

/// The roles that every backend has, and the way to those that only some have. Core's classes take
/// only the roles that they use.
class Driver : public MemoryDriver, public QueueDriver, public KernelDriver {
public:
    virtual ~Driver() = default;

    [[nodiscard]] virtual DeviceTraits traits() const = 0;
    /// Null if the device runs the code that the host's compiler built.
    virtual ModuleDriver* modules() { return nullptr; }
    /// Null if core must issue recorded work again for each replay.
    virtual GraphDriver* graphs() { return nullptr; }
    /// Null if there are no native handles.
    virtual InteropDriver* interop() { return nullptr; }
};

} // namespace accel::detail
