// Operations among the lanes of a wave (a warp).
//
// Every lane in `lanes` that has not ended must reach the same call with the same mask. The default
// is the whole wave; inside a branch, pass the ballot of the branch's condition. A shuffle from a
// lane that takes no part gives an unspecified value.
#pragma once

#include <accel/detail/target.hpp>

#include <bit>
#include <type_traits>

namespace accel {

/// Bit n stands for lane n.
using LaneMask = std::uint64_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

/// 32 or 64.
inline std::uint32_t wave_size() { return detail::target::wave_size(); }
/// thread_rank() % wave_size().
inline std::uint32_t lane() { return detail::target::lane(); }

/// The lanes whose `vote` is true.
inline LaneMask ballot(bool vote, LaneMask lanes = all_lanes,
                       detail::Place place = detail::Place::here()) {
    return detail::target::ballot(lanes, vote, place);
}

inline bool any(bool vote, LaneMask lanes = all_lanes,
                detail::Place place = detail::Place::here()) {
    return ballot(vote, lanes, place) != 0;
}

inline bool all(bool vote, LaneMask lanes = all_lanes,
                detail::Place place = detail::Place::here()) {
    return ballot(!vote, lanes, place) == 0;
}

/// The `value` of lane `from % wave_size()`.
template <class T>
T shuffle(T value, std::uint32_t from, LaneMask lanes = all_lanes,
          detail::Place place = detail::Place::here()) {
    static_assert(std::is_trivially_copy_constructible_v<T>, "shuffle copies a value's bytes");
    detail::u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (detail::u32& word : words) {
        word = detail::target::shuffle(lanes, word, from & (wave_size() - 1), place);
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

/// The value of the lane `distance` below. The first lanes keep their own.
template <class T>
T shuffle_up(T value, std::uint32_t distance, LaneMask lanes = all_lanes,
             detail::Place place = detail::Place::here()) {
    return accel::shuffle(value, distance <= lane() ? lane() - distance : lane(), lanes, place);
}

/// The value of the lane `distance` above. The last lanes keep their own.
template <class T>
T shuffle_down(T value, std::uint32_t distance, LaneMask lanes = all_lanes,
               detail::Place place = detail::Place::here()) {
    const bool inside = distance < wave_size() - lane();
    return accel::shuffle(value, inside ? lane() + distance : lane(), lanes, place);
}

/// The value of lane `lane() ^ bits`.
template <class T>
T shuffle_xor(T value, std::uint32_t bits, LaneMask lanes = all_lanes,
              detail::Place place = detail::Place::here()) {
    return accel::shuffle(value, lane() ^ bits, lanes, place);
}

} // namespace accel
