#pragma once

#include <accel/kernel.hpp>

#include <vector>

namespace stress {

using accel::Span;

/// Adds `step` to each value, by way of the heap.
inline void add(Span<unsigned> values, unsigned step) {
    std::vector<unsigned> parts{step};
    for (unsigned i = 0; i <= accel::index() % 4; ++i) {
        parts.push_back(parts.back() + 1);
    }
    values[accel::index()] += parts.back() - static_cast<unsigned>(parts.size() - 1);
}
ACCEL_KERNEL(add);

inline void print(unsigned worker, unsigned round) {
    accel::print("{} {} ", worker, round);
    accel::println("{} whole", accel::index());
}
ACCEL_KERNEL(print);

inline void fail(unsigned victim, unsigned ticket) {
    ACCEL_ASSERT(accel::index() != victim, "ticket {}.", ticket);
}
ACCEL_KERNEL(fail);

inline void ask(accel::HostFunction<unsigned(unsigned)> answer, Span<unsigned> values) {
    values[accel::index()] = answer(values[accel::index()]);
}
ACCEL_KERNEL(ask);

inline void print_then_write(int* address) {
    accel::println("before the fault");
    *address = 1;
}
ACCEL_KERNEL(print_then_write);

} // namespace stress
