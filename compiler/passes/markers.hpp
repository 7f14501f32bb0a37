// The symbols through which the device library speaks to accel-cc. Nothing defines them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

namespace accel::cc::markers {

// accel/detail/entry.hpp declares these two.
inline constexpr llvm::StringRef begin_kernel = "accel_begin_kernel";
inline constexpr llvm::StringRef holds_in_bounds = "accel_holds_in_bounds";
// accel/detail/target_*.hpp declare these.
inline constexpr llvm::StringRef shared_array = "accel_shared_array";
inline constexpr llvm::StringRef dynamic_shared = "accel_dynamic_shared";
inline constexpr llvm::StringRef header_word = "accel_header_word";

inline constexpr std::array all{begin_kernel, holds_in_bounds, shared_array, dynamic_shared,
                                header_word};

} // namespace accel::cc::markers
