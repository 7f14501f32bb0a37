// Plays amdkfd, the kernel's driver behind /dev/kfd.
#pragma once

#include "queue.hpp"

#include <unistd.h>

namespace accel::testing::driver {

/// There is one in a process. It is never destroyed, and any thread may call it.
class KernelDriver {
public:
    /// Starts it on the first call.
    static KernelDriver& get();
    /// Null before that.
    static KernelDriver* if_started();

    [[nodiscard]] const Memory& memory() const { return hardware_.memory; }
    /// Serves an ioctl. Returns an errno, or zero.
    int serve(unsigned long request, void* argument);

private:
    KernelDriver();

    int create_queue(kfd_ioctl_create_queue_args& request);
    int make_cooperative(u32 id);
    int destroy_queue(u32 id);

    const pid_t process_ = ::getpid();
    Hardware hardware_;
    std::mutex mutex_;
    std::map<u32, std::unique_ptr<Queue>> queues_;
};

} // namespace accel::testing::driver
