// Ending a thread with an error.
#pragma once

#include <accel/detail/markers.hpp>

#include <concepts>

namespace accel::detail {

/// Needs no stack and few registers, so a bounds check costs a kernel no occupancy.
[[noreturn, gnu::cold]] void report_fault(Context* context, u32 launch, u32 kernel, Fault fault,
                                          const char* file, u32 line, u64 a, u64 b);

[[noreturn, gnu::always_inline]] inline void fail_with(Fault fault, Place place, u64 a = 0,
                                                       u64 b = 0) {
    const LaunchHeader header = target::launch();
    report_fault(header.context, header.launch, header.kernel, fault, place.file, place.line, a, b);
}

[[gnu::always_inline]] inline u32 launch_number(const Context& context, u32 launch) {
    return launch != 0 ? launch : context.replay;
}

/// Whether a thread of the running launch has failed. A loop that waits for another block asks this
/// now and then, because that block may have ended. In a graph, whose launches share one number, an
/// earlier launch of the same kernel counts too.
[[gnu::always_inline]] inline bool launch_has_failed() {
    const LaunchHeader header = target::launch();
    const Context& context = *header.context;
    return target::load<Scope::device>(&context.failed_launch, Order::relaxed) ==
               launch_number(context, header.launch) &&
           target::load<Scope::device>(&context.failed_kernel, Order::relaxed) == header.kernel;
}

[[gnu::always_inline]] constexpr u64 check_index(u64 index, u64 size, Place place) {
    if (index >= size) [[unlikely]] {
        fail_with(Fault::index_out_of_range, place, index, size);
    }
    return index;
}

[[gnu::always_inline]] constexpr u64 check_part(u64 offset, u64 count, u64 size, Place place) {
    if (offset > size || count > size - offset) [[unlikely]] {
        const u64 end = offset + count;
        fail_with(Fault::part_out_of_range, place, end < count ? ~u64{0} : end, size);
    }
    return offset;
}

/// An index that knows where it was written, since operator[] can have no default argument.
struct Index {
    u64 value;
    Place place;

    template <class T>
        requires std::integral<T> || (std::is_enum_v<T> && std::convertible_to<T, u64>)
    constexpr Index(T index, Place where = Place::here())
        : value(static_cast<u64>(index)), place(where) {} // NOLINT(bugprone-signed-char-misuse)

    [[nodiscard, gnu::always_inline]] constexpr u64 below(u64 size) const {
#if ACCEL_DETAIL_HAS_MARKERS
        if (!std::is_constant_evaluated()) {
            return accel_check_index(value, size, place.file, place.line);
        }
#endif
        return check_index(value, size, place);
    }

    /// As the start of `count` elements among `size`.
    [[nodiscard, gnu::always_inline]] constexpr u64 starting(u64 count, u64 size) const {
#if ACCEL_DETAIL_HAS_MARKERS
        if (!std::is_constant_evaluated()) {
            return accel_check_part(value, count, size, place.file, place.line);
        }
#endif
        return check_part(value, count, size, place);
    }
};

} // namespace accel::detail
