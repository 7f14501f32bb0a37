// A kernel file's variables, from the host:
//
//     inline float weights[9];        // in the kernel file
//     ACCEL_GLOBAL(weights);
//
//     ACCEL_TRY(auto view, accel::global<weights>(device));
//     ACCEL_TRY(accel::copy(values, view));
#pragma once

#include <accel/detail/globals.hpp>

#if ACCEL_HOST

#include <accel/launch.hpp>

namespace accel {
namespace detail {

Result<OwnedBytes> find_global(const Device& device, const KernelRecord& record, std::size_t bytes);

} // namespace detail

/// The device's copy of the variable, as a View of one element, or of all those of an array. Each
/// use of the view is in order with every launch from the variable's file, on any stream. Those
/// launches are not ordered among themselves for the variable's sake.
template <auto& Variable, class Element = std::remove_volatile_t<std::remove_all_extents_t<
                              std::remove_reference_t<decltype(Variable)>>>>
Result<View<Element>> global(const Device& device) {
    constexpr auto anchor = detail::global_variable<Variable>;
    static_assert(detail::Declared<anchor>, "write ACCEL_GLOBAL(name) after this variable");
    ACCEL_TRY(auto bytes, detail::find_global(device, detail::record<anchor>(), sizeof Variable));
    return detail::Access::make<View<Element>>(std::move(bytes));
}

} // namespace accel

#endif
