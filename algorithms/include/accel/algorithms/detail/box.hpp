// The kernels of for_each, and how a box is spread over a grid.
#pragma once

#include <accel/algorithms/detail/indices.hpp>
#include <accel/algorithms/detail/reduce_calls.hpp>
#include <accel/algorithms/detail/selection.hpp>

namespace accel::detail::algorithms {

template <class Indices, class F>
struct OverCount {
    static void for_each(F f) { Indices::call(f, index()); }
};

template <class Indices, class F>
struct OverShape {
    static void for_each(F f) { Indices::call(f); }
};

template <std::size_t N>
struct BoxAxes {
    Range axes[N];
    /// A bit for each axis that was given as a count.
    u32 counts = 0;

    template <class Indices, class Where>
    Result<u64> count(const Where& where, const char* algorithm) const {
        return count_points(info_of(where), algorithm, axes, counts, Indices::lowest.data(),
                            Indices::highest.data());
    }
};

/// What one launch covers. The last axis lies along x, the one before along y, and all others along
/// z, where `first` counts their points.
struct BoxPart {
    std::int64_t first[3];
    u32 extent[3];
};

/// Cuts a box that is not empty into launches that a device's grid can hold. Nearly all are one.
class BoxParts {
public:
    BoxParts(const DeviceInfo& device, std::span<const Range> axes);

    /// Returns false after the last.
    bool advance();
    [[nodiscard]] BoxPart part() const;
    [[nodiscard]] Shape shape() const;

private:
    struct Along {
        std::int64_t begin = 0;
        u64 extent = 1;
        u32 block = 1;
        /// The most that a launch takes, and what earlier ones have.
        u64 step = 0;
        u64 done = 0;
    };

    Along along_[3];
};

/// As thread_index(). A box's blocks have sides that are powers of two, which spares host code
/// three divisions.
[[gnu::always_inline]] inline Dim3 thread_in_box() {
#if ACCEL_DETAIL_HAS_MARKERS
    return thread_index();
#else
    const Dim3 size = block_size();
    const u32 row = thread_rank() >> __builtin_ctz(size.x);
    return {thread_rank() & (size.x - 1), row & (size.y - 1), row >> __builtin_ctz(size.y)};
#endif
}

template <std::size_t N, class Indices, class F>
struct OverBox {
    static constexpr std::size_t outer_axes = N > 2 ? N - 2 : 1;

    static void for_each(BoxPart part, FlatAxes<outer_axes> outer, F f) {
        if constexpr (N == 1) {
            Indices::call(f, part.first[0] + static_cast<std::int64_t>(index()));
        } else {
            const Dim3 thread = thread_in_box();
            const u32 x = block_index().x * block_size().x + thread.x;
            const u32 y = block_index().y * block_size().y + thread.y;
            const u32 z = N == 2 ? 0 : block_index().z * block_size().z + thread.z;
            if (x >= part.extent[0] || y >= part.extent[1] || (N > 2 && z >= part.extent[2])) {
                return;
            }
            if constexpr (N == 2) {
                Indices::call(f, part.first[1] + y, part.first[0] + x);
            } else {
                outer.template call<Indices>(f, static_cast<u64>(part.first[2]) + z,
                                             part.first[1] + y, part.first[0] + x);
            }
        }
    }
};

template <class Indices, Name Label, class Where, std::size_t N, class F>
Result<> launch_box(const Where& where, const BoxAxes<N>& box, const F& f) {
    using Kernel = OverBox<N, Indices, Crossing<F>>;
    const auto launch = [&](const LaunchSize& size, const BoxPart& part) {
        return submit<Kernel::for_each, Origin<F, 0, Label>>(
            where, size, part, FlatAxes<Kernel::outer_axes>(box.axes), f);
    };
    ACCEL_TRY(const u64 points, box.template count<Indices>(where, "for_each"));
    if (N == 1 || points == 0) {
        return launch(Threads{points}, {{box.axes[0].begin}, {}});
    }
    BoxParts parts(info_of(where), box.axes);
    do {
        ACCEL_TRY(launch(parts.shape(), parts.part()));
    } while (parts.advance());
    return success();
}

/// A function of a box's indices, as one of its points' numbers.
template <std::size_t N, class Indices, class F>
struct AtPoint {
    FlatAxes<N> axes;
    F function;

    [[gnu::always_inline]] decltype(auto) operator()(u64 point) const {
        return axes.template call<Indices>(function, point);
    }
};

template <class Indices, Name Label, class Where, std::size_t N, class Out, class Op, class F>
Result<> reduce_box(const Where& where, const BoxAxes<N>& box, Out& out,
                    const ValueOf<Out>& initial, const Op& op, const F& f) {
    using T = ValueOf<Out>;
    using Function = AtPoint<N, Indices, F>;
    using Each = std::remove_cvref_t<std::invoke_result_t<const Function&, u64>>;
    static_assert(!(std::integral<T> && std::floating_point<Each>),
                  "an integer total would drop each fraction: start from 0.0 or 0.0F, not from 0");
    static_assert(!(std::integral<T> && std::integral<Each> && sizeof(Each) > sizeof(T)),
                  "the total is narrower than its terms: start from a wider zero, such as 0L");
    ACCEL_TRY(check_length(where, "transform_reduce", "output", out.size(), 1));
    ACCEL_TRY(const u64 points, box.template count<Indices>(where, "transform_reduce"));
    using Operator = typename Selection<T, Op, Plus>::Operator;
    return reduce_calls<Origin<F, block_threads, Label>>(
        where, points, out, initial, as<Operator>(op), Function{FlatAxes<N>(box.axes), f});
}

} // namespace accel::detail::algorithms
