#include "launch.hpp"

#include <fmt/core.h>

#include <cstring>

namespace accel::testing::driver {
namespace {

using engine::Dispatch;
using engine::Fault;

constexpr u32 max_shared_bytes = 64 << 10;
constexpr u32 max_block_threads = 1024;

u32 padded(u32 bytes) { return (bytes + 15) / 16 * 16; }

void set_shape(Dispatch& dispatch, const hsa_kernel_dispatch_packet_t& packet) {
    dispatch.block = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
    const u64 block_threads = u64{dispatch.block[0]} * dispatch.block[1] * dispatch.block[2];
    if (block_threads == 0 || block_threads > max_block_threads) {
        throw Fault(fmt::format("has blocks of {} threads", block_threads));
    }
    const std::array threads{packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (threads[axis] % dispatch.block[axis] != 0) {
            throw Fault("has a partial block, which is not emulated");
        }
        dispatch.grid[axis] = threads[axis] / dispatch.block[axis];
    }
}

void set_user_registers(Dispatch& dispatch, const Launch& launch, const Memory& memory) {
    struct Offer {
        u64 value;
        std::size_t registers;
    };
    const auto arguments = reinterpret_cast<u64>(launch.packet.kernarg_address);
    // Each bit of the descriptor's properties asks for one of these.
    const std::array<Offer, 7> offers{{
        {0, 4}, // The stack's buffer descriptor, which the emulated instructions do not use.
        {launch.packet_address, 2},
        {launch.queue_address, 2},
        {arguments, 2},
        {launch.packet_number, 2},
        {0, 2}, // The stack's flat address, also unused.
        {launch.packet.private_segment_size, 1},
    }};
    u32* next = dispatch.scalars.data();
    for (std::size_t bit = 0; bit < offers.size(); ++bit) {
        if ((launch.kernel.properties >> bit & 1) != 0) {
            const auto [value, registers] = offers[bit];
            std::memcpy(next, &value, 4 * std::min<std::size_t>(registers, 2));
            next += registers;
        }
    }
    if (const u64 preloaded_bytes = u64{4} * (launch.kernel.preload % 128U); preloaded_bytes != 0) {
        const u64 first = arguments + u64{4} * (launch.kernel.preload / 128U);
        const std::byte* words = memory.pages().find(first, preloaded_bytes);
        if (words == nullptr) {
            throw engine::PageFault("has arguments that are not mapped for the GPU", first);
        }
        std::memcpy(next, words, preloaded_bytes);
        // The code before that is for firmware that cannot preload arguments.
        dispatch.entry += 256;
    }
}

void locate_block_index(Dispatch& dispatch, const KernelDescriptor& kernel) {
    if (Model::get().generation >= 12) {
        constexpr u32 ttmp7 = 115;
        constexpr u32 ttmp9 = 117;
        dispatch.block_index_registers = {ttmp9, ttmp7, ttmp7};
        dispatch.block_index_shifts = {0, 0, 16};
        return;
    }
    u32 next = kernel.resources >> 1 & 31;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool is_wanted = (kernel.resources >> (7 + axis) & 1) != 0;
        dispatch.block_index_registers[axis] = is_wanted ? next++ : engine::discarded_scalar;
    }
}

} // namespace

Dispatch prepare(const Launch& launch, Memory& memory) {
    const hsa_kernel_dispatch_packet_t& packet = launch.packet;
    const auto code = memory.code_at(packet.kernel_object);
    if (!code) {
        throw Fault("lies in memory that is not executable");
    }
    if (packet.group_segment_size > max_shared_bytes) {
        throw Fault(fmt::format("needs {} bytes of shared memory", packet.group_segment_size));
    }
    Dispatch dispatch;
    dispatch.code_address = code->address;
    dispatch.code = {code->host, code->bytes};
    dispatch.entry = packet.kernel_object + static_cast<u64>(launch.kernel.entry_offset);
    dispatch.wave_width = launch.kernel.wave_width();
    dispatch.shared_bytes = padded(packet.group_segment_size);
    dispatch.stack_bytes = padded(packet.private_segment_size);
    set_shape(dispatch, packet);
    set_user_registers(dispatch, launch, memory);
    locate_block_index(dispatch, launch.kernel);
    return dispatch;
}

} // namespace accel::testing::driver
