// The host's side of the heaps that kernels allocate from.
#pragma once

#include "memory/allocation.hpp"

namespace accel::detail {

/// A heap, for as long as the work that asked for it has not ended.
struct HeapLease {
    /// Tells it from a later heap at the same address. 0 stands for no heap.
    std::uint64_t serial = 0;
    bool is_kept = false;
    /// The Heap and its free lists, which the memory follows.
    std::byte* address = nullptr;
    std::size_t control_bytes = 0;

    /// Enqueues what discards every allocation.
    Result<> empty(QueueDriver& driver, StreamHandle stream) const;
};

/// A device's heaps. One that no work is using can go to any stream, so there are only as many as
/// there have been streams that allocate at once. Any thread may use it.
class Heaps {
public:
    explicit Heaps(const DeviceMemory& device) : device_(device) {}

    /// A heap that only the stream of `work` uses until that has ended, or else the kept one.
    /// `preferred` is the serial of the stream's last.
    Result<HeapLease> lease(Point work, std::uint64_t preferred);
    /// These give idle heaps back to the pool, but for a kept one.
    Result<> release_idle();
    Result<> release_if_idle(std::uint64_t serial);

    HeapOptions options();
    /// These two wait for the device's work.
    Result<> configure(HeapOptions options);
    Result<HeapUsage> usage();

private:
    struct Entry {
        HeapLease lease;
        std::size_t capacity = 0;
        PooledBlock block;
        Points users;
    };
    using Entries = std::vector<std::shared_ptr<Entry>>;

    std::optional<HeapLease> lease_existing(Point work, std::uint64_t preferred);
    Result<HeapLease> create(Point work);
    Result<> poll_users();
    Result<> release(FunctionRef<bool(const Entry&)> is_chosen);
    Result<> read_high_water(const Entry& heap);

    const DeviceMemory& device_;
    /// Held while a heap is made, and so across driver calls.
    std::mutex creation_;
    std::mutex mutex_;
    HeapOptions options_;
    std::uint64_t last_serial_ = 0;
    std::size_t high_water_ = 0;
    Entries heaps_;
};

} // namespace accel::detail
