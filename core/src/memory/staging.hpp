// Transfers that belong to no stream of the user's.
#pragma once

#include "base/function_ref.hpp"
#include "base/thread_pool.hpp"
#include "hal/platform.hpp"
#include "memory/pool.hpp"

namespace accel::detail {

/// Keeps native streams of its own for calls that wait. Any thread may use it.
///
/// Where streams of one priority share hardware queues, these have a priority that no stream of the
/// user's has, and so never wait behind one.
class Staging {
public:
    /// Below this, waking threads costs more than it saves. Drivers upload small ranges well.
    static constexpr std::size_t min_bytes(Direction direction) {
        return std::size_t{direction == Direction::to_device ? 6U : 2U} << 20;
    }

    Staging(const DeviceInfo& info, const DeviceTraits& traits, Gate& gate, QueueDriver& driver,
            Pool& pool);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// The priority of accel's own streams.
    [[nodiscard]] int priority() const { return priority_; }
    /// The priority to give a new stream for which the user wants `wanted`.
    int priority_for_user(int wanted);

    /// Copies a few bytes of plain host memory to the device, and waits.
    Result<> send(void* to, const void* from, std::size_t bytes);

    /// Enqueues with `issue` on an idle stream, and waits.
    Result<> now(FunctionRef<Result<>(QueueDriver&, StreamHandle)> issue);

    /// Copies between plain host memory and idle device memory, and waits. A driver does this with
    /// one thread, which is several times slower than the bus, so several threads share it here.
    Result<> copy(void* to, const void* from, std::size_t bytes, Direction direction);

private:
    struct Channel;
    struct Transfer;

    Result<> with_channel(FunctionRef<Result<>(Channel&)> body);
    Result<> equip(Channel& channel);
    Result<> upload(Channel& channel, Transfer& transfer);
    Result<> download(Channel& channel, Transfer& transfer);

    const DeviceTraits& traits_;
    const bool has_priorities_;
    std::atomic<int> priority_;
    Gate& gate_;
    QueueDriver& driver_;
    Pool& pool_;
    const unsigned ways_;
    ThreadPool threads_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Channel>> idle_;
};

} // namespace accel::detail
