// The GPU that is emulated. topology.cmake describes the same one to the runtime.
#pragma once

#include <cstdint>
#include <string>

namespace accel::testing::driver {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u32 gpu_id = ACCEL_EMULATOR_GPU_ID;
inline constexpr u64 video_memory_bytes = ACCEL_EMULATOR_MEMORY;

struct Model {
    /// From the environment that the `emulate` script sets up.
    static const Model& get();

    /// A name such as gfx1100.
    std::string processor;
    /// 9 for CDNA, and 11 or 12 for RDNA 3 or 4.
    int generation = 0;
    /// The Python that has tinygrad.
    std::string python;
};

/// The clock that the runtime takes for the system's. The GPU's runs at a tenth of its rate.
u64 nanoseconds();
inline u64 gpu_ticks() { return nanoseconds() / 10; }

void report(const std::string& problem);
/// For what would hang or reset a real GPU, or is not emulated: reports it and ends the process.
[[noreturn]] void give_up(const std::string& problem);

} // namespace accel::testing::driver
