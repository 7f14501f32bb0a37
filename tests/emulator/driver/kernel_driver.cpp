#include "kernel_driver.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <utility>

namespace accel::testing::driver {
namespace {

std::atomic<KernelDriver*> started_driver;

// Requests that older kernel headers lack. ROCm 5.2 has a number of its own for the second.
constexpr unsigned available_memory = 0x23;
constexpr unsigned enable_runtime = 0x25;
constexpr unsigned enable_runtime_in_5 = 0x82;

/// Converts to a reference to whichever structure an ioctl takes.
struct Argument {
    void* place;

    template <class T>
    operator T&() const {
        return *static_cast<T*>(place);
    }
};

int describe_apertures(kfd_ioctl_get_process_apertures_new_args& request) {
    constexpr u64 span = engine::low_bits(32);
    constexpr u64 shared = engine::shared_aperture << 32;
    constexpr u64 stack = engine::stack_aperture << 32;
    if (request.num_of_nodes != 0) {
        *reinterpret_cast<kfd_process_device_apertures*>(
            request.kfd_process_device_apertures_ptr) = {.lds_base = shared,
                                                         .lds_limit = shared + span,
                                                         .scratch_base = stack,
                                                         .scratch_limit = stack + span,
                                                         .gpuvm_base = 1 << 16,
                                                         .gpuvm_limit =
                                                             engine::PageTable::address_limit - 1,
                                                         .gpu_id = gpu_id,
                                                         .pad = 0};
    }
    request.num_of_nodes = 1;
    return 0;
}

int read_clocks(kfd_ioctl_get_clock_counters_args& request) {
    request.gpu_clock_counter = gpu_ticks();
    request.cpu_clock_counter = request.system_clock_counter = nanoseconds();
    request.system_clock_freq = 1'000'000'000;
    return 0;
}

/// A negative mode only asks. This GPU cannot retry after a page fault.
int set_xnack(kfd_ioctl_set_xnack_mode_args& request) {
    return std::exchange(request.xnack_enabled, 0) > 0 ? EPERM : 0;
}

} // namespace

KernelDriver::KernelDriver()
    : hardware_{{}, {}, {Model::get().python, ACCEL_EMULATOR_WORKER, Model::get().processor}} {}

KernelDriver& KernelDriver::get() {
    try {
        static KernelDriver* const driver = started_driver = new KernelDriver;
        return *driver;
    } catch (const std::exception& error) {
        give_up(error.what());
    }
}

KernelDriver* KernelDriver::if_started() { return started_driver; }

int KernelDriver::serve(unsigned long request, void* argument) {
    if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE) {
        return ENOTTY;
    }
    // As with the real driver, a forked child cannot use its parent's descriptor.
    if (::getpid() != process_) {
        return EBADF;
    }
    const Argument given{argument};
    Memory& memory = hardware_.memory;
    Events& events = hardware_.events;
    // By number alone, because the sizes of the structures have grown from release to release.
    switch (const auto number = static_cast<unsigned>(_IOC_NR(request))) {
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
        // The first version whose events have an age.
        *static_cast<kfd_ioctl_get_version_args*>(argument) = {1, 14};
        return 0;
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
        return describe_apertures(given);
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
        return read_clocks(given);
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
        return set_xnack(given);

    case available_memory:
        *static_cast<u64*>(argument) = memory.free_video_bytes();
        return 0;
    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
        return memory.allocate(given);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
        return memory.release(static_cast<kfd_ioctl_free_memory_of_gpu_args*>(argument)->handle);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU): {
        // The two take structures of one layout.
        kfd_ioctl_map_memory_to_gpu_args& mapping = given;
        mapping.n_success = mapping.n_devices;
        return memory.set_mapped(mapping.handle, number == _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU));
    }
    case _IOC_NR(AMDKFD_IOC_SVM):
        return memory.share(given);

    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
        return events.create(given);
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
        return events.destroy(static_cast<kfd_ioctl_destroy_event_args*>(argument)->event_id);
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
        return events.set(static_cast<kfd_ioctl_set_event_args*>(argument)->event_id);
    case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
        return events.reset(static_cast<kfd_ioctl_reset_event_args*>(argument)->event_id);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
        return events.wait(given);

    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
        return create_queue(given);
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
        return destroy_queue(static_cast<kfd_ioctl_destroy_queue_args*>(argument)->queue_id);

    case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
        return make_cooperative(static_cast<kfd_ioctl_alloc_queue_gws_args*>(argument)->queue_id);

    // These set up parts of the hardware that are not modelled.
    case enable_runtime:
    case enable_runtime_in_5:
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
    case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
        return 0;
    default:
        report(fmt::format("the driver's request {:#x} is not emulated", number));
        return EINVAL;
    }
}

int KernelDriver::create_queue(kfd_ioctl_create_queue_args& request) {
    const std::lock_guard lock(mutex_);
    request.queue_id = 0;
    while (queues_.contains(request.queue_id)) {
        ++request.queue_id;
    }
    request.doorbell_offset = Memory::doorbells_offset + sizeof(u64) * request.queue_id;
    *reinterpret_cast<u64*>(hardware_.memory.in_file(request.doorbell_offset)) = 0;
    const bool runs_kernels = request.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
    auto& queue = queues_[request.queue_id] =
        runs_kernels ? make_compute_queue(hardware_, request) : make_copy_queue(hardware_, request);
    queue->start();
    return 0;
}

int KernelDriver::make_cooperative(u32 id) {
    const std::lock_guard lock(mutex_);
    if (!queues_.contains(id)) {
        return EINVAL;
    }
    queues_[id]->is_cooperative = true;
    return 0;
}

int KernelDriver::destroy_queue(u32 id) {
    const std::lock_guard lock(mutex_);
    const auto node = queues_.extract(id);
    if (!node) {
        return EINVAL;
    }
    node.mapped()->stop();
    return 0;
}

} // namespace accel::testing::driver
