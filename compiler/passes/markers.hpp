// The symbols through which the device library speaks to accel-cc. Nothing defines them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

namespace accel::cc::markers {

// accel/detail/entry.hpp declares this.
inline constexpr llvm::StringRef begin_kernel = "accel_begin_kernel";
// accel/detail/lambda_kernel.hpp declares this.
inline constexpr llvm::StringRef name_kernel = "accel_name_kernel";
// accel/detail/markers.hpp declares these.
inline constexpr llvm::StringRef quantity32 = "accel_quantity32";
inline constexpr llvm::StringRef quantity64 = "accel_quantity64";
inline constexpr llvm::StringRef check_index = "accel_check_index";
inline constexpr llvm::StringRef check_part = "accel_check_part";
// accel/detail/globals.hpp declares this.
inline constexpr llvm::StringRef export_global = "accel_export_global";
// accel/detail/cuda/floats.hpp declares these.
inline constexpr llvm::StringRef unfused32 = "accel_unfused32";
inline constexpr llvm::StringRef unfused64 = "accel_unfused64";
// accel/detail/target_*.hpp declare these.
inline constexpr llvm::StringRef shared_array = "accel_shared_array";
inline constexpr llvm::StringRef dynamic_shared = "accel_dynamic_shared";
inline constexpr llvm::StringRef header_word = "accel_header_word";
inline constexpr llvm::StringRef limit_registers = "accel_limit_registers";
// accel/detail/target_cpu.hpp declares these, which no code for a GPU has.
inline constexpr llvm::StringRef has_wide_waves = "accel_has_wide_waves";
inline constexpr llvm::StringRef block_memory = "accel_block_memory";
inline constexpr llvm::StringRef wait = "accel_wait";

inline constexpr std::array all{begin_kernel, quantity32,     quantity64,  check_index, check_part,
                                shared_array, dynamic_shared, header_word, unfused32,   unfused64};

} // namespace accel::cc::markers
