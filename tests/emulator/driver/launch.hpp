// What the hardware makes of a dispatch packet. LLVM's "User Guide for AMDGPU Backend" specifies
// the kernel's descriptor and the registers that its waves start with.
#pragma once

#include "../engine/dispatch.hpp"
#include "memory.hpp"

#include <hsa/hsa.h>

namespace accel::testing::driver {

/// The 64 bytes that a packet's `kernel_object` points to.
struct KernelDescriptor {
    u32 shared_bytes;
    u32 stack_bytes;
    u32 argument_bytes;
    u32 reserved_0;
    std::int64_t entry_offset;
    std::array<u32, 7> reserved_1;
    u32 resources; ///< COMPUTE_PGM_RSRC2
    u16 properties;
    u16 preload;
    u32 reserved_2;

    [[nodiscard]] u32 wave_width() const { return (properties >> 10 & 1) != 0 ? 32 : 64; }
};
static_assert(sizeof(KernelDescriptor) == 64);

struct Launch {
    const hsa_kernel_dispatch_packet_t& packet;
    const KernelDescriptor& kernel;
    u64 packet_address;
    u64 packet_number;
    u64 queue_address;
};

/// Throws a Fault for a launch that the hardware, or the emulator, cannot run.
engine::Dispatch prepare(const Launch& launch, Memory& memory);

} // namespace accel::testing::driver
