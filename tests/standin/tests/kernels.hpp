#pragma once

#include <accel/kernel.hpp>

#include <vector>

namespace accel::standin {

inline void add_index(Span<int> values) { values[index()] += static_cast<int>(index()); }
ACCEL_KERNEL(add_index);

/// Uses each of the device's services: the heap, a host call and text.
inline void use_services(Span<int> values, HostFunction<int(int)> twice) {
    const std::vector<int> copies(8, twice(values[index()]));
    values[index()] = copies.back();
    println("served {}", index());
}
ACCEL_KERNEL(use_services);

inline void give_up() { panic("on purpose"); }
ACCEL_KERNEL(give_up);

inline void last_words() { println("last words"); }
ACCEL_KERNEL(last_words);

/// Writes only after the host has let it.
inline void write_late(Span<int> values, HostFunction<int()> pause) { values[0] = pause(); }
ACCEL_KERNEL(write_late);

} // namespace accel::standin
