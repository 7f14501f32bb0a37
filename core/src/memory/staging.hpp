// Transfers that belong to no stream of the user's.
#pragma once

#include "base/function_ref.hpp"
#include "base/thread_pool.hpp"
#include "memory/pool.hpp"

namespace accel::detail {

/// Keeps native streams of its own for calls that wait. Any thread may use it.
class Staging {
public:
    /// Below this, waking threads costs more than it saves. Drivers upload small ranges well.
    static constexpr std::size_t min_bytes(Direction direction) {
        return std::size_t{direction == Direction::to_device ? 6U : 2U} << 20;
    }

    Staging(Gate& gate, QueueDriver& driver, Pool& pool);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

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

    Gate& gate_;
    QueueDriver& driver_;
    Pool& pool_;
    const unsigned ways_;
    ThreadPool threads_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Channel>> idle_;
};

} // namespace accel::detail
