// The packets are those that ROCr builds, which its sdma_registers.h lays out.
#include "queue.hpp"

#include <fmt/core.h>

#include <cstring>

namespace accel::testing::driver {
namespace {

/// The low 16 bits of a packet: its operation, and above that its kind.
enum class Command : u32 {
    nothing = 0x000,
    copy = 0x001,
    copy_box = 0x401,
    store = 0x005,
    interrupt = 0x006,
    poll = 0x008,
    add = 0x00a,
    fill = 0x00b,
    store_time = 0x20d,
    flush_caches = 0x111,
};

struct Packet {
    const u32* words;

    [[nodiscard]] u64 pair(std::size_t at) const { return words[at] | u64{words[at + 1]} << 32; }
    [[nodiscard]] u64 field(std::size_t at, u32 first, u32 bits) const {
        return words[at] >> first & engine::low_bits(bits);
    }
};

class CopyQueue final : public Queue {
public:
    using Queue::Queue;

private:
    void serve() override {
        // The doorbell counts the bytes that have been written to the ring.
        const auto& written =
            *reinterpret_cast<std::atomic<u64>*>(hardware_.memory.in_file(ring_.doorbell_offset));
        for (u64 read = 0;; shared_at<u64>(ring_.read_pointer_address) = read) {
            until([&] { return written > read; });
            read += 4 * execute({&at<u32>(ring_.ring_base_address + read % ring_.ring_size)});
        }
    }

    /// Returns the packet's length in words.
    u64 execute(Packet packet) {
        switch (static_cast<Command>(packet.field(0, 0, 16))) {
        case Command::nothing:
            return 1 + packet.field(0, 16, 14);
        case Command::copy:
            copy(packet.pair(5), packet.pair(3), packet.field(1, 0, 30) + 1);
            return 7;
        case Command::copy_box:
            copy_box(packet);
            return 13;
        case Command::store:
            shared_at<u32>(packet.pair(1)) = packet.words[3];
            return 4;
        case Command::interrupt:
            hardware_.events.set(packet.words[1]);
            return 2;
        case Command::poll:
            // Without this bit it polls a register, to flush the host's path to memory.
            if (packet.field(0, 31, 1) != 0) {
                const auto& word = shared_at<u32>(packet.pair(1));
                until([&] { return (word & packet.words[4]) == packet.words[3]; });
            }
            return 6;
        case Command::add:
            shared_at<u64>(packet.pair(1)) += packet.pair(3);
            return 8;
        case Command::fill:
            for (u64 offset = 0; offset <= packet.field(4, 0, 22); offset += 4) {
                at<u32>(packet.pair(1) + offset) = packet.words[3];
            }
            return 5;
        case Command::store_time:
            shared_at<u64>(packet.pair(1)) = gpu_ticks();
            return 3;
        case Command::flush_caches:
            return 5;
        }
        give_up(fmt::format("the copy engine's packet {:#x} is not emulated", packet.words[0]));
    }

    void copy(u64 to, u64 from, u64 bytes) const {
        std::memmove(bytes_at(to, bytes), bytes_at(from, bytes), bytes);
    }

    void copy_box(Packet packet) const {
        const bool is_wide = Model::get().generation >= 12;
        const u32 xy_bits = is_wide ? 16 : 14;
        const u32 z_bits = is_wide ? 14 : 11;
        const u32 pitch_bits = is_wide ? 16 : 19;
        const u64 element = u64{1} << packet.field(0, 29, 3);
        // Each side is five words: its address, its corner, and its pitches less one.
        const auto row = [&](std::size_t side, u64 y, u64 z) {
            const u64 row_pitch = packet.field(side + 3, 32 - pitch_bits, pitch_bits) + 1;
            const u64 plane_pitch = u64{packet.words[side + 4]} + 1;
            return packet.pair(side) +
                   element * (packet.field(side + 2, 0, xy_bits) +
                              (packet.field(side + 2, 16, xy_bits) + y) * row_pitch +
                              (packet.field(side + 3, 0, z_bits) + z) * plane_pitch);
        };
        for (u64 z = 0; z <= packet.field(12, 0, z_bits); ++z) {
            for (u64 y = 0; y <= packet.field(11, 16, xy_bits); ++y) {
                copy(row(6, y, z), row(1, y, z), element * (packet.field(11, 0, xy_bits) + 1));
            }
        }
    }
};

} // namespace

std::unique_ptr<Queue> make_copy_queue(Hardware& hardware,
                                       const kfd_ioctl_create_queue_args& ring) {
    return std::make_unique<CopyQueue>(hardware, ring);
}

} // namespace accel::testing::driver
