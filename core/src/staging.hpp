// Transfers that belong to no stream of the user's.
#pragma once

#include "pool.hpp"
#include "thread_pool.hpp"

#include <functional>

namespace accel::detail {

class Staging {
public:
    /// Below this, waking threads costs more than it saves. Drivers upload small ranges well.
    static constexpr std::size_t min_bytes(Direction direction) {
        return std::size_t{direction == Direction::to_device ? 6U : 2U} << 20;
    }

    explicit Staging(DeviceState& device);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// Enqueues with `issue` on an idle stream, and waits.
    Result<> now(const std::function<Result<>(Driver&, StreamHandle)>& issue);

    /// Copies between plain host memory and idle device memory, and waits. A driver does this with
    /// one thread, which is several times slower than the bus, so several threads share it here.
    Result<> copy(void* to, const void* from, std::size_t bytes, Direction direction);

private:
    struct Lane;
    struct Transfer;

    Result<> with_lane(const std::function<Result<>(Lane&)>& body);
    Result<> equip(Lane& lane);
    Result<> upload(Lane& lane, Transfer& transfer);
    Result<> download(Lane& lane, Transfer& transfer);

    DeviceState& device_;
    const unsigned ways_;
    ThreadPool threads_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Lane>> idle_;
};

} // namespace accel::detail
