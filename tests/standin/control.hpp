// How a test steers a stand-in driver. Each stand-in exports `accel_standin_control`.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace accel::standin {

/// The exit status of a process that broke a driver's contract.
inline constexpr int violation_status = 70;

struct Control {
    /// Driver calls so far, without those that only name an error.
    std::atomic<std::uint64_t> calls = 0;
    /// The call with this number, counted from 1, returns `fail_code`.
    std::atomic<std::uint64_t> fail_number = 0;
    /// So does every call with this symbol.
    std::atomic<const char*> fail_symbol = nullptr;
    std::atomic<int> fail_code = 999;
    /// The symbol of the last call that was made to fail.
    std::atomic<const char*> failed = nullptr;

    /// The next kernel runs to its end, and then its device is lost to an illegal address.
    std::atomic<bool> fault_next_kernel = false;
    /// If not 0, replaces the size of each device's memory.
    std::atomic<std::size_t> memory = 0;
    /// If not 0, what the driver gives as that size, while it has all of it to allocate.
    std::atomic<std::size_t> stated_memory = 0;
    /// If not 0, the version that HIP gives. It then has the habits and faults of that release.
    std::atomic<int> hip_version = 0;
    std::atomic<bool> has_priorities = true;
    std::atomic<int> device_count = 2;
    /// Each device can reach the other's memory, once it has asked.
    std::atomic<bool> has_peers = true;
    /// A bit for each device that is an integrated GPU.
    std::atomic<unsigned> integrated = 0;
    /// The driver forks while it starts, as NVIDIA's does to load its kernel module.
    std::atomic<bool> forks_at_start = false;
    /// What each kernel needs of the stack, in bytes.
    std::atomic<int> frame_bytes = 0;
    /// The widest pitch of a two-dimensional copy.
    std::atomic<int> max_pitch = INT32_MAX;
    /// What is alive at exit is not a leak. ACCEL_STANDIN_ALLOW_LEAKS has the same effect.
    std::atomic<bool> allow_leaks = false;

    std::atomic<std::uint64_t> graph_launches = 0;
    std::atomic<std::uint64_t> functions_found = 0;
    std::atomic<std::uint64_t> peer_copies = 0;
};

} // namespace accel::standin

extern "C" accel::standin::Control* accel_standin_control();
