// Ordinary C++ that a GPU's code generator needs help with.
#pragma once

#include "elsewhere.hpp"

#include <accel/kernel.hpp>

#include <array>
#include <cmath>

namespace language {

using accel::Span;
using u64 = std::uint64_t;
__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

inline void divide(Span<const std::uint8_t> small, Span<u64> out) {
    out[0] = (UINT64_MAX - small[0]) / 10;
    out[1] = (UINT64_MAX - small[0]) % 1000;
    out[2] = static_cast<u64>((INT64_MIN + small[0]) / small[0]);
}
ACCEL_KERNEL(divide);

template <int Value>
Span<int> marked_array() {
    const auto array = accel::shared<int, 32>();
    array[0] = Value;
    return array;
}

inline void share_in_two_instances(Span<int> out) {
    const auto first = marked_array<1>();
    const auto second = marked_array<2>();
    out[0] = first[0];
    out[1] = second[0];
    out[2] = marked_array<1>().data() == first.data() ? 1 : 0;
}
ACCEL_KERNEL(share_in_two_instances);

inline void shift_wide_value(Span<u64> words, int by) {
    using Wide [[gnu::vector_size(256), gnu::aligned(8)]] = u64;
    const Wide value = *reinterpret_cast<const Wide*>(words.data());
    *reinterpret_cast<Wide*>(words.data() + by) = value;
}
ACCEL_KERNEL(shift_wide_value);

struct Converted {
    double from_unsigned;
    double from_signed;
    float as_float;
    u128 back;
    i128 negative;
};

inline Converted converted(u128 value) {
    const auto half = static_cast<double>(value >> 1);
    return {static_cast<double>(value), static_cast<double>(static_cast<i128>(value)),
            static_cast<float>(value >> 1), static_cast<u128>(half), static_cast<i128>(-half / 2)};
}

inline void convert(Span<const u128> in, Span<Converted> out) {
    out[accel::index()] = converted(in[accel::index()]);
}
ACCEL_KERNEL(convert);

inline void größe(double x, int n, Span<double> out) {
    out[0] = __builtin_powi(x, n);
    out[1] = __builtin_powif(static_cast<float>(x), -n);
    out[2] = std::modf(x, &out[3]);
}
ACCEL_KERNEL(größe);

struct Link {
    const Link* next;
    int value;
};
inline constexpr Link ring[3] = {{&ring[2], 1}, {&ring[0], 20}, {&ring[1], 300}};

inline void walk_ring(int steps, Span<int> out) {
    for (const Link* at = ring; steps > 0; at = at->next, --steps) {
        out[0] += at->value;
    }
}
ACCEL_KERNEL(walk_ring);

using Table = std::array<int, 2000>;

inline void look_up(Table table, Span<int> values) {
    values[accel::index()] = table[static_cast<std::size_t>(values[accel::index()])];
}
ACCEL_KERNEL(look_up);

inline void fill_all_shared_memory(Span<float> out) {
    const auto all = accel::shared<float, 12288>();
    for (u64 i = accel::thread_rank(); i < all.size(); i += accel::threads_per_block()) {
        all[i] = static_cast<float>(i);
    }
    accel::barrier();
    ACCEL_ASSERT(all[1] == 1, "the second is {}", all[1]);
    out[accel::index()] = all[all.size() - 1 - accel::index()];
}
ACCEL_KERNEL(fill_all_shared_memory);

inline void multiply_add(Span<const float> a, Span<const float> c, Span<float> products,
                         Span<float> sums) {
    const auto i = accel::index();
    const float product = a[i] * a[i];
    products[i] = product;
    sums[i] = product + c[i];
}
ACCEL_KERNEL(multiply_add);

inline int from_first_lane(int value) { return accel::shuffle(value, 0); }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
inline void take_one_ticket(Span<int> counter, Span<int> out) {
    int ticket;
    if (accel::lane() == 0) {
        ticket = accel::atomic_add(counter[0], 1);
    }
    out[accel::index()] = from_first_lane(ticket);
}
#pragma GCC diagnostic pop
ACCEL_KERNEL(take_one_ticket);

inline void call_elsewhere(int which, Span<int> out) {
    std::vector<int> numbers{elsewhere::primes[0]};
    elsewhere::extend(numbers, which);
    out[accel::index()] = numbers[0] * 1000 + numbers[1] * 10 + numbers[2];
}
ACCEL_KERNEL(call_elsewhere);

struct Shape {
    [[nodiscard]] virtual int corners() const = 0;
};

struct Polygon final : Shape {
    [[nodiscard]] int corners() const override {
        int* volatile counted = new int(5);
        return *counted;
    }
};

struct alignas(Polygon) Room {
    std::byte bytes[sizeof(Polygon)];
};

inline void make_polygon(Span<Room> room) { new (room.data()) Polygon; }
ACCEL_KERNEL(make_polygon);

inline void count_corners(Span<Room> room, Span<int> out) {
    out[0] = reinterpret_cast<const Shape*>(room.data())->corners();
}
ACCEL_KERNEL(count_corners);

// Both have one key, because they have one name and one line.
#define LANGUAGE_WRITER(space, value)                                                              \
    namespace space {                                                                              \
    inline void write(Span<int> out) { out[0] = value; }                                           \
    ACCEL_KERNEL(write);                                                                           \
    }
#define LANGUAGE_WRITERS LANGUAGE_WRITER(left, 1) LANGUAGE_WRITER(right, 2)
LANGUAGE_WRITERS

} // namespace language
