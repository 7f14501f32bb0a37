// How many threads a launch runs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace accel {
namespace detail {

/// Any integer, without a narrowing error. A negative one is refused at launch.
struct Count {
    std::uint64_t value;

    template <std::integral T>
    constexpr Count(T count) : value(static_cast<std::uint64_t>(count)) {}
};

struct Axes {
    std::uint64_t x;
    std::uint64_t y;
    std::uint64_t z;

    constexpr Axes(Count along_x = 1, Count along_y = 1, Count along_z = 1)
        : x(along_x.value), y(along_y.value), z(along_z.value) {}
};

} // namespace detail

/// Runs a kernel exactly `count` times, in blocks of accel's choice. A foreign kernel runs at
/// least that often.
struct Threads {
    std::uint64_t count;

    constexpr explicit Threads(detail::Count threads) : count(threads.value) {}
};

/// Blocks along x, y and z.
struct Grid : detail::Axes {
    using Axes::Axes;
};

/// Threads along x, y and z.
struct Block : detail::Axes {
    using Axes::Axes;
};

struct Shape {
    Grid grid;
    Block block;
    /// Dynamic shared memory for each block.
    std::size_t shared_bytes = 0;
};

namespace detail {

/// Threads or a Shape.
struct LaunchSize {
    Shape shape;
    std::uint64_t threads = 0;
    bool is_explicit = false;
    bool is_cooperative = false;

    constexpr LaunchSize(Threads count) : threads(count.count) {}
    constexpr LaunchSize(const Shape& exact) : shape(exact), is_explicit(true) {}
};

} // namespace detail
} // namespace accel
