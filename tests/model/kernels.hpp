// The kernels of the model test. The host applies the same formulas to its model.
#pragma once

#include <accel/kernel.hpp>

#include <cstdint>

namespace model {

using accel::Span;
using u32 = std::uint32_t;

/// No two applications commute, so a value tells in which order they ran.
inline u32 stirred(u32 value, u32 ingredient) { return value * 31 + ingredient + 1; }

inline void stir(Span<u32> values, u32 ingredient) {
    values[accel::index()] = stirred(values[accel::index()], ingredient);
}
ACCEL_KERNEL(stir);

inline void blend(Span<const u32> from, Span<u32> to) {
    to[accel::index()] = stirred(to[accel::index()], from[accel::index()]);
}
ACCEL_KERNEL(blend);

/// This is not atomic, so two launches that overlap lose updates.
inline void count(Span<u32> values) {
    const u32 seen = values[accel::index()];
    if (accel::index() == 0) {
        // On few cores, overlapping launches would otherwise seldom meet at one element.
        accel::pause(10'000);
    }
    values[accel::index()] = seen + 1;
}
ACCEL_KERNEL(count);

/// Stirs the first half and panics. It runs as one thread, so what it leaves behind is known.
inline void spoil(Span<u32> values, u32 ticket) {
    for (u32& value : values.subspan(0, values.size() / 2)) {
        value = stirred(value, ticket);
    }
    accel::panic("ticket {}.", ticket);
}
ACCEL_KERNEL(spoil);

} // namespace model
