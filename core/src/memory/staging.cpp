#include "memory/staging.hpp"

#include <cstring>

namespace accel::detail {
namespace {

constexpr std::size_t min_chunk = std::size_t{256} << 10;
constexpr std::size_t max_chunk = std::size_t{2} << 20;

} // namespace

/// A stream with two pinned halves: the host fills or empties one while the other is on the bus.
struct Staging::Channel {
    StreamHandle stream = nullptr;
    int priority = 0;
    std::array<EventHandle, 2> events{};
    PooledBlock memory;

    [[nodiscard]] std::byte* half(std::size_t which) const {
        return memory->as<std::byte>() + which * max_chunk;
    }
};

struct Staging::Transfer {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes;
    std::size_t chunk;
    std::atomic<std::size_t> next = 0;

    struct Piece {
        std::size_t offset = 0;
        std::size_t bytes = 0;
    };

    /// Empty when none is left.
    Piece claim() {
        const std::size_t offset = std::min(next.fetch_add(chunk), bytes);
        return {offset, std::min(chunk, bytes - offset)};
    }
};

Staging::Staging(const DeviceInfo& info, const DeviceTraits& traits, Gate& gate,
                 QueueDriver& driver, Pool& pool)
    : traits_(traits), has_priorities_(info.capabilities.stream_priorities),
      priority_(has_priorities_ && traits.streams_share_queues ? 1 : 0), gate_(gate),
      driver_(driver), pool_(pool), ways_(std::clamp(available_cores() * 3 / 4, 2U, 12U)),
      threads_(ways_ - 1) {}

Staging::~Staging() {
    for (const auto& channel : idle_) {
        for (auto* event : channel->events) {
            if (event != nullptr) {
                gate_.defer(driver_.destroy(event));
            }
        }
        gate_.defer(driver_.destroy(channel->stream));
    }
}

int Staging::priority_for_user(int wanted) {
    if (!has_priorities_) {
        return 0;
    }
    if (!traits_.streams_share_queues) {
        return wanted;
    }
    // The high priority is accel's until the user wants it. The low one is kept free for then.
    if (wanted > 0) {
        priority_ = -1;
    }
    return std::max(wanted, 0);
}

Result<> Staging::with_channel(FunctionRef<Result<>(Channel&)> body) {
    const int wanted = priority_;
    std::unique_ptr<Channel> channel;
    {
        const std::lock_guard lock(mutex_);
        const auto found =
            std::ranges::find_if(idle_.rbegin(), idle_.rend(),
                                 [&](const auto& idle) { return idle->priority == wanted; });
        if (found != idle_.rend()) {
            channel = std::move(*found);
            idle_.erase(std::next(found).base());
        }
    }
    if (!channel) {
        channel = std::make_unique<Channel>();
        channel->priority = wanted;
        ACCEL_TRY(channel->stream, driver_.create_stream(wanted));
    }
    FirstError first;
    first.note(without_throwing([&] { return body(*channel); }));
    first.note(insist([&] { return driver_.wait(channel->stream); }));
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(channel));
    return first.result();
}

Result<> Staging::now(FunctionRef<Result<>(QueueDriver&, StreamHandle)> issue) {
    return with_channel([&](Channel& channel) { return issue(driver_, channel.stream); });
}

Result<> Staging::send(void* to, const void* from, std::size_t bytes) {
    PooledBlock pinned;
    if (traits_.may_lose_plain_uploads) {
        ACCEL_TRY(pinned, pool_.take(MemoryKind::pinned, bytes));
        from = std::memcpy(pinned->address, from, bytes);
    }
    return with_channel([&](Channel& channel) {
        return driver_.copy(channel.stream, {to, from, bytes, Direction::to_device});
    });
}

Result<> Staging::equip(Channel& channel) {
    for (EventHandle& event : channel.events) {
        if (event == nullptr) {
            ACCEL_TRY(event, driver_.create_event(false));
        }
    }
    if (!channel.memory) {
        ACCEL_TRY(channel.memory, pool_.take(MemoryKind::pinned, 2 * max_chunk));
    }
    return success();
}

Result<> Staging::upload(Channel& channel, Transfer& transfer) {
    for (std::size_t round = 0;; ++round) {
        const std::size_t half = round % 2;
        const auto piece = transfer.claim();
        if (piece.bytes == 0) {
            return success();
        }
        if (round >= 2) {
            ACCEL_TRY(driver_.wait(channel.events.at(half)));
        }
        std::memcpy(channel.half(half), transfer.from + piece.offset, piece.bytes);
        ACCEL_TRY(driver_.copy(channel.stream, {transfer.to + piece.offset, channel.half(half),
                                                piece.bytes, Direction::to_device}));
        ACCEL_TRY(driver_.record(channel.events.at(half), channel.stream));
    }
}

Result<> Staging::download(Channel& channel, Transfer& transfer) {
    Transfer::Piece arriving;
    for (std::size_t half = 0;; half ^= 1) {
        const auto piece = transfer.claim();
        if (piece.bytes != 0) {
            ACCEL_TRY(
                driver_.copy(channel.stream, {channel.half(half), transfer.from + piece.offset,
                                              piece.bytes, Direction::to_host}));
            ACCEL_TRY(driver_.record(channel.events.at(half), channel.stream));
        }
        if (arriving.bytes != 0) {
            ACCEL_TRY(driver_.wait(channel.events.at(half ^ 1)));
            std::memcpy(transfer.to + arriving.offset, channel.half(half ^ 1), arriving.bytes);
        }
        if (piece.bytes == 0) {
            return success();
        }
        arriving = piece;
    }
}

Result<> Staging::copy(void* to, const void* from, std::size_t bytes, Direction direction) {
    const auto ways =
        static_cast<unsigned>(std::clamp<std::size_t>(bytes / min_chunk / 2, 1, ways_));
    const std::size_t chunk = std::clamp(bytes / ways / 4 / 4096 * 4096, min_chunk, max_chunk);
    Transfer transfer{static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes,
                      chunk};

    std::mutex mutex;
    FirstError first;
    threads_.run(ways, [&](unsigned) {
        const Result<> result = without_throwing([&] {
            return with_channel([&](Channel& channel) -> Result<> {
                ACCEL_TRY(equip(channel));
                return direction == Direction::to_device ? upload(channel, transfer)
                                                         : download(channel, transfer);
            });
        });
        const std::lock_guard lock(mutex);
        first.note(result);
    });
    return first.result();
}

} // namespace accel::detail
