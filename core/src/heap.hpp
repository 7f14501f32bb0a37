// The host's side of the heaps that kernels allocate from.
#pragma once

#include "pool.hpp"

#include <accel/device.hpp>

namespace accel::detail {

struct DeviceHeap {
    /// Tells it from a later heap at the same address.
    std::uint64_t serial = 0;
    bool is_kept = false;
    std::size_t capacity = 0;
    std::size_t control_bytes = 0;
    /// The Heap and its free lists, then the memory.
    PooledBlock block;

    /// Enqueues what discards every allocation.
    Result<> empty(Driver& driver, StreamHandle stream) const;
};

class Heaps {
public:
    explicit Heaps(DeviceState& device) : device_(device) {}

    /// A new heap for one stream, or the kept one. It is ready when the call returns.
    Result<std::shared_ptr<DeviceHeap>> acquire();
    /// Takes in the mark of an idle heap, which then outlives the heap.
    Result<> read_high_water(const DeviceHeap& heap);

    HeapOptions options();
    Result<> configure(HeapOptions options);
    Result<HeapUsage> usage();

private:
    Result<std::shared_ptr<DeviceHeap>> create(HeapOptions options);

    DeviceState& device_;
    /// Held while the kept heap is made, and so across driver calls.
    std::mutex creation_;
    std::mutex mutex_;
    HeapOptions options_;
    std::uint64_t last_serial_ = 0;
    std::size_t high_water_ = 0;
    std::shared_ptr<DeviceHeap> kept_;
    std::vector<std::weak_ptr<DeviceHeap>> heaps_;
};

} // namespace accel::detail
