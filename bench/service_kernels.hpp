// accel's side of the rows that print, allocate or call the host.
#pragma once

#include "churn.hpp"

#include <accel/kernel.hpp>

namespace bench {

inline void say() {
    const auto i = accel::index();
    accel::println("thread {} value {}", i, static_cast<float>(i) * 0.5F);
}
ACCEL_KERNEL(say);

inline void allocate_blocks(accel::Span<std::uintptr_t> addresses) {
    addresses[accel::index()] = reinterpret_cast<std::uintptr_t>(malloc(64));
}
ACCEL_KERNEL(allocate_blocks);

inline void churn_heap(accel::Span<std::uint32_t> intact) {
    intact[accel::index()] = churn(static_cast<std::uint32_t>(accel::index()));
}
ACCEL_KERNEL(churn_heap);

inline void ping(accel::HostFunction<int(int)> increment, int trips, accel::Span<int> result) {
    int value = 0;
    for (int i = 0; i < trips; ++i) {
        value = increment(value);
    }
    result[0] = value;
}
ACCEL_KERNEL(ping);

} // namespace bench
