// The GPU's queue processors. Each is a thread that reads packets from a ring in memory.
#pragma once

#include "../engine/translator.hpp"
#include "../engine/wave.hpp"
#include "events.hpp"
#include "memory.hpp"

#include <atomic>
#include <memory>
#include <thread>

namespace accel::testing::driver {

/// What all queues share.
struct Hardware {
    Memory memory;
    Events events;
    engine::Translator translator;
};

class Queue {
public:
    Queue(Hardware& hardware, const kfd_ioctl_create_queue_args& ring)
        : hardware_(hardware), ring_(ring) {}
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    virtual ~Queue() = default;

    void start();
    /// Abandons whatever is running, as the hardware does when the runtime destroys a queue.
    void stop();

    /// Its kernels' blocks all run at once.
    std::atomic<bool> is_cooperative = false;

protected:
    /// Runs packets for ever. It ends by an exception: a Fault, or the one that `until` throws.
    virtual void serve() = 0;

    template <class Condition>
    void until(Condition holds) const {
        for (unsigned attempts = 0; !holds(); ++attempts) {
            pause(attempts);
        }
    }

    /// Throws a PageFault if the GPU cannot reach it.
    [[nodiscard]] std::byte* bytes_at(u64 address, u64 count) const;
    template <class T>
    [[nodiscard]] T& at(u64 address) const {
        return *reinterpret_cast<T*>(bytes_at(address, sizeof(T)));
    }
    /// For a word that the host uses at the same time.
    template <class T>
    [[nodiscard]] std::atomic<T>& shared_at(u64 address) const {
        return at<std::atomic<T>>(address);
    }

    Hardware& hardware_;
    const kfd_ioctl_create_queue_args ring_;
    std::atomic<bool> is_stopping_ = false;

private:
    void pause(unsigned attempts) const;
    void run() noexcept;

    std::thread thread_;
};

/// Runs kernels and barriers, from packets in HSA's Architected Queuing Language.
std::unique_ptr<Queue> make_compute_queue(Hardware& hardware,
                                          const kfd_ioctl_create_queue_args& ring);
/// Copies and fills, from the packets of the System DMA engine.
std::unique_ptr<Queue> make_copy_queue(Hardware& hardware, const kfd_ioctl_create_queue_args& ring);

} // namespace accel::testing::driver
