#pragma once

#include <atomic>
#include <thread>

namespace accel::detail {

/// For a few instructions on the launch path. It takes one locked instruction where std::mutex
/// takes two, and after a write to a GPU each of those is slow.
class SpinLock {
public:
    void lock() noexcept {
        while (held_.exchange(true, std::memory_order_acquire)) {
            std::this_thread::yield();
        }
    }
    void unlock() noexcept { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_ = false;
};

} // namespace accel::detail
