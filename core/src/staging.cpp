#include "staging.hpp"

#include "device_state.hpp"

#include <cstring>

namespace accel::detail {
namespace {

constexpr std::size_t min_chunk = std::size_t{256} << 10;
constexpr std::size_t max_chunk = std::size_t{2} << 20;

} // namespace

/// A stream with two pinned halves: the host fills or empties one while the other is on the bus.
struct Staging::Lane {
    StreamHandle stream = nullptr;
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

Staging::Staging(DeviceState& device)
    : device_(device), ways_(std::clamp(available_cores() * 3 / 4, 2U, 12U)), threads_(ways_ - 1) {}

Staging::~Staging() {
    Driver& driver = device_.driver();
    for (const auto& lane : idle_) {
        for (auto* event : lane->events) {
            if (event != nullptr) {
                device_.defer(driver.destroy(event));
            }
        }
        device_.defer(driver.destroy(lane->stream));
    }
}

Result<> Staging::with_lane(const std::function<Result<>(Lane&)>& body) {
    Driver& driver = device_.driver();
    std::unique_ptr<Lane> lane;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
        lane = std::move(idle_.back());
        idle_.pop_back();
    }
    if (!lane) {
        lane = std::make_unique<Lane>();
        ACCEL_TRY(lane->stream, driver.create_stream(0));
    }
    FirstError first;
    first.note(body(*lane));
    // Once more after a failure: the caller's memory must not be left in use.
    if (const Result<> waited = driver.wait(lane->stream); !waited) {
        first.note(waited);
        first.note(driver.wait(lane->stream));
    }
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(lane));
    return first.result();
}

Result<> Staging::now(const std::function<Result<>(Driver&, StreamHandle)>& issue) {
    return with_lane([&](Lane& lane) { return issue(device_.driver(), lane.stream); });
}

Result<> Staging::equip(Lane& lane) {
    for (EventHandle& event : lane.events) {
        if (event == nullptr) {
            ACCEL_TRY(event, device_.driver().create_event(false));
        }
    }
    if (!lane.memory) {
        ACCEL_TRY(lane.memory, device_.pool().take(MemoryKind::pinned, 2 * max_chunk));
    }
    return success();
}

Result<> Staging::upload(Lane& lane, Transfer& transfer) {
    Driver& driver = device_.driver();
    for (std::size_t round = 0;; ++round) {
        const std::size_t half = round % 2;
        const auto piece = transfer.claim();
        if (piece.bytes == 0) {
            return success();
        }
        if (round >= 2) {
            ACCEL_TRY(driver.wait(lane.events.at(half)));
        }
        std::memcpy(lane.half(half), transfer.from + piece.offset, piece.bytes);
        ACCEL_TRY(driver.copy(lane.stream, {transfer.to + piece.offset, lane.half(half),
                                            piece.bytes, Direction::to_device}));
        ACCEL_TRY(driver.record(lane.events.at(half), lane.stream));
    }
}

Result<> Staging::download(Lane& lane, Transfer& transfer) {
    Driver& driver = device_.driver();
    Transfer::Piece arriving;
    for (std::size_t half = 0;; half ^= 1) {
        const auto piece = transfer.claim();
        if (piece.bytes != 0) {
            ACCEL_TRY(driver.copy(lane.stream, {lane.half(half), transfer.from + piece.offset,
                                                piece.bytes, Direction::to_host}));
            ACCEL_TRY(driver.record(lane.events.at(half), lane.stream));
        }
        if (arriving.bytes != 0) {
            ACCEL_TRY(driver.wait(lane.events.at(half ^ 1)));
            std::memcpy(transfer.to + arriving.offset, lane.half(half ^ 1), arriving.bytes);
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
        const Result<> result = device_.call([&] {
            return with_lane([&](Lane& lane) -> Result<> {
                ACCEL_TRY(equip(lane));
                return direction == Direction::to_device ? upload(lane, transfer)
                                                         : download(lane, transfer);
            });
        });
        const std::lock_guard lock(mutex);
        first.note(result);
    });
    return first.result();
}

} // namespace accel::detail
