#pragma once

#include <atomic>
#include <cstdint>

namespace accel::detail {

/// The number of a piece of work in its stream. Each is one more than the last.
using Position = std::uint64_t;

inline void raise_to(std::atomic<Position>& mark, Position position) {
    Position known = mark.load(std::memory_order_relaxed);
    while (known < position && !mark.compare_exchange_weak(known, position)) {
    }
}

} // namespace accel::detail
