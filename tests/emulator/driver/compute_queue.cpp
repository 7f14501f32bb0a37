#include "launch.hpp"
#include "queue.hpp"

#include <fmt/core.h>
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

namespace accel::testing::driver {
namespace {

constexpr u64 packet_bytes = 64;

/// The layout of AMD's own packets. Every kind of packet has its header and its signal there.
struct VendorPacket {
    enum Format : std::uint8_t { commands = 1, barrier_on_value = 2 };

    u16 header;
    Format format;
    u64 signal;
    std::int64_t value;
    std::int64_t mask;
    hsa_signal_condition_t condition;
    std::array<u32, 5> reserved;
    u64 completion_signal;
};
static_assert(sizeof(VendorPacket) == packet_bytes);

/// What a queue asks the runtime for, through its `queue_inactive_signal`.
enum class Request : std::int64_t {
    more_scratch = 0x1,
    more_scratch_for_wave32 = 0x401,
    take_scratch_back = 0x200,
};

class ComputeQueue final : public Queue {
public:
    using Queue::Queue;

private:
    void serve() override {
        for (u64 number = 0;; ++number) {
            const u64 address = ring_.ring_base_address + number * packet_bytes % ring_.ring_size;
            std::atomic<u16>& header = shared_at<u16>(address);
            // Not the doorbell, which two threads can ring out of order.
            until([&] {
                return shared_at<u64>(ring_.write_pointer_address) > number &&
                       (header & 0xff) != HSA_PACKET_TYPE_INVALID;
            });
            const u64 started = gpu_ticks();
            execute(header & 0xffU, address, number);
            const u64 completion = at<VendorPacket>(address).completion_signal;
            header = HSA_PACKET_TYPE_INVALID;
            shared_at<u64>(ring_.read_pointer_address) = number + 1;
            if (completion != 0) {
                complete(completion, started);
            }
        }
    }

    void execute(u32 type, u64 address, u64 number) {
        const auto& vendor = at<VendorPacket>(address);
        const bool is_vendors = type == HSA_PACKET_TYPE_VENDOR_SPECIFIC;
        if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
            run_kernel(address, number);
        } else if (type == HSA_PACKET_TYPE_BARRIER_AND) {
            for (const hsa_signal_t signal : at<hsa_barrier_and_packet_t>(address).dep_signal) {
                until([&] { return signal.handle == 0 || value_of(signal.handle) == 0; });
            }
        } else if (is_vendors && vendor.format == VendorPacket::barrier_on_value) {
            until([&] { return vendor.signal == 0 || is_satisfied(vendor); });
        } else if (!is_vendors || vendor.format != VendorPacket::commands) {
            // The runtime sends commands only to flush caches, of which there are none.
            give_up(fmt::format("a packet of type {} is not emulated", type));
        }
    }

    [[nodiscard]] std::atomic<std::int64_t>& value_of(u64 signal) const {
        return shared_at<std::int64_t>(signal + offsetof(amd_signal_t, value));
    }

    [[nodiscard]] bool is_satisfied(const VendorPacket& barrier) const {
        const std::int64_t seen = value_of(barrier.signal) & barrier.mask;
        switch (barrier.condition) {
        case HSA_SIGNAL_CONDITION_EQ:
            return seen == barrier.value;
        case HSA_SIGNAL_CONDITION_NE:
            return seen != barrier.value;
        case HSA_SIGNAL_CONDITION_LT:
            return seen < barrier.value;
        default:
            return seen >= barrier.value;
        }
    }

    void complete(u64 address, u64 started) {
        auto& signal = at<amd_signal_t>(address);
        // Once the value has changed, the runtime may use the signal for something else.
        const u32 event = signal.event_mailbox_ptr != 0 ? signal.event_id : 0;
        signal.start_ts = started;
        signal.end_ts = gpu_ticks();
        --value_of(address);
        if (event != 0) {
            hardware_.events.set(event);
        }
    }

    void run_kernel(u64 address, u64 number) {
        const auto& packet = at<hsa_kernel_dispatch_packet_t>(address);
        const auto& kernel = at<KernelDescriptor>(packet.kernel_object);
        obtain_scratch(packet.private_segment_size, kernel.wave_width());
        try {
            executor_.run(prepare({packet, kernel, address, number, queue_}, hardware_.memory),
                          is_cooperative);
        } catch (const engine::PageFault& fault) {
            throw engine::PageFault(std::string("a kernel ") + fault.what(), fault.address);
        } catch (const engine::Fault& fault) {
            give_up(std::string("a kernel ") + fault.what());
        }
        // A kernel that was abandoned never completes.
        until([&] { return !is_stopping_; });
        if (packet.private_segment_size != 0) {
            return_scratch();
        }
    }

    /// The stacks lie in the engine's own memory, but the runtime is asked as the hardware would.
    void obtain_scratch(u64 stack_bytes, u32 wave_width) {
        const u64 unit = Model::get().generation >= 11 ? 256 : 1024;
        const auto& size = shared_at<u32>(queue_ + offsetof(amd_queue_t, compute_tmpring_size));
        while (stack_bytes * wave_width > (size >> 12) * unit) {
            ask_runtime(wave_width == 32 ? Request::more_scratch_for_wave32
                                         : Request::more_scratch);
        }
    }

    /// The runtime lends a large scratch area for only one kernel.
    void return_scratch() {
        const auto& properties = shared_at<u32>(queue_ + offsetof(amd_queue_t, queue_properties));
        const auto is_lent = [&] {
            return (properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE) != 0;
        };
        if (is_lent()) {
            ask_runtime(Request::take_scratch_back);
            until([&] { return !is_lent(); });
        }
    }

    void ask_runtime(Request request) {
        const u64 signal = at<amd_queue_t>(queue_).queue_inactive_signal.handle;
        value_of(signal) = static_cast<std::int64_t>(request);
        hardware_.events.set(at<amd_signal_t>(signal).event_id);
        until([&] { return value_of(signal) == 0; });
    }

    /// The address of the runtime's description of this queue.
    const u64 queue_ = ring_.read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
    engine::Executor executor_{hardware_.translator, hardware_.memory.pages(), is_stopping_};
};

} // namespace

std::unique_ptr<Queue> make_compute_queue(Hardware& hardware,
                                          const kfd_ioctl_create_queue_args& ring) {
    return std::make_unique<ComputeQueue>(hardware, ring);
}

} // namespace accel::testing::driver
