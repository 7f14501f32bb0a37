// What a kernel asks about its launch, and its bounds checks, in the form that accel-cc reasons
// about. Each stays one call until the kernel's variants have been made, because the optimiser
// rewrites plain code beyond recognition. Then src/gpu/lowered.cpp takes its place.
#pragma once

#include <accel/detail/target.hpp>

#if ACCEL_DETAIL_GPU || defined(ACCEL_DETAIL_CPU_MARKERS)
#define ACCEL_DETAIL_HAS_MARKERS 1
#else
#define ACCEL_DETAIL_HAS_MARKERS 0
#endif

#if ACCEL_DETAIL_HAS_MARKERS

namespace accel::detail {

extern "C" {
u32 accel_quantity32(Quantity quantity) noexcept;
u64 accel_quantity64(Quantity quantity) noexcept;
/// Fails unless `index < size`. It returns the index, which ties the check to its access.
u64 accel_check_index(u64 index, u64 size, const char* file, u32 line) noexcept;
/// Fails unless `offset + count <= size`, and returns the offset.
u64 accel_check_part(u64 offset, u64 count, u64 size, const char* file, u32 line) noexcept;
}

} // namespace accel::detail

/// Stands for `plain`, which has to be that Quantity.
#define ACCEL_DETAIL_QUANTITY(bits, name, plain)                                                   \
    ::accel::detail::accel_quantity##bits(::accel::detail::Quantity::name)
#define ACCEL_DETAIL_AXES(name)                                                                    \
    {::accel::detail::accel_quantity32(::accel::detail::Quantity::name),                           \
     ::accel::detail::accel_quantity32(                                                            \
         ::accel::detail::along(::accel::detail::Quantity::name, 1)),                              \
     ::accel::detail::accel_quantity32(                                                            \
         ::accel::detail::along(::accel::detail::Quantity::name, 2))}

#else

#define ACCEL_DETAIL_QUANTITY(bits, name, plain) (plain)
#define ACCEL_DETAIL_AXES(name) ::accel::detail::target::name()

#endif
