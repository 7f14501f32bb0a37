// What ACCEL_GLOBAL expands to. A variable gets a kernel that does nothing, through which the host
// finds the variable's file, and accel-cc compares the two compilers' layouts of its type.
#pragma once

#include <accel/kernel.hpp>

namespace accel::detail {

template <auto& Variable>
struct Global {
    using Type = std::remove_reference_t<decltype(Variable)>;
    static_assert(Plain<std::remove_all_extents_t<Type>> && !std::is_const_v<Type>,
                  "a variable that the host reaches is trivially copyable, and not const");

    static constexpr void* address() {
        return const_cast<void*>(static_cast<volatile void*>(&Variable));
    }

    Type* layout;
};

/// accel-cc reads the calls, and removes them.
extern "C" void accel_export_global(void* variable) noexcept;

template <auto& Variable>
void global_variable(Global<Variable> /*type*/) {
#if ACCEL_DETAIL_GPU
    constexpr void* address = Global<Variable>::address();
    accel_export_global(address);
#endif
}

#if !ACCEL_HOST && !ACCEL_DETAIL_HAS_MARKERS

template <auto& Variable>
inline constexpr CpuVariable global_of<Pack<Global<Variable>>>{Global<Variable>::address(),
                                                               sizeof Variable};

#endif

} // namespace accel::detail

/// Lets the host reach a kernel file's variable, with accel::global. It stands once, at namespace
/// scope, as ACCEL_KERNEL does.
#define ACCEL_GLOBAL(...)                                                                          \
    ACCEL_DETAIL_KERNEL(0, #__VA_ARGS__, ::accel::detail::global_variable<__VA_ARGS__>)
