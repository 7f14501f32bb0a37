// The layout of the memory that the client and the worker share.
#pragma once

#include <cstdint>

namespace accel::testing {

inline constexpr std::uint64_t arena_bytes = std::uint64_t{8} << 30;

/// The unit of allocation. The arena starts with one byte for each granule, which is not zero
/// while the granule is allocated: that is how the worker recognises a stray address.
inline constexpr std::uint64_t granule_bytes = 256;
inline constexpr std::uint64_t granule_map_bytes = arena_bytes / granule_bytes;

} // namespace accel::testing
