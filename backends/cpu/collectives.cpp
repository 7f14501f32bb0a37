#include "collectives.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace accel::detail {
namespace {

using Threads = std::span<Collective* const>;

bool is_same_call(const Collective& a, const Collective& b) {
    return a.kind == b.kind && a.line == b.line &&
           (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

u64 bit(std::size_t lane) { return u64{1} << lane; }
u32 first_lane(u64 lanes) { return static_cast<u32>(std::countr_zero(lanes)); }

/// Returns the lanes that it completed along with `lane`, or none.
u64 complete_operation(Threads wave, u64 live, u32 lane) {
    const Collective& first = *wave[lane];
    const u64 group = (first.lanes & live) | bit(lane);
    u64 votes = 0;
    for (u64 rest = group; rest != 0; rest &= rest - 1) {
        const Collective& other = *wave[first_lane(rest)];
        if (!is_same_call(first, other) || ((other.lanes ^ first.lanes) & live) != 0) {
            return 0;
        }
        votes |= other.value != 0 ? bit(first_lane(rest)) : 0;
    }
    for (u64 rest = group; rest != 0; rest &= rest - 1) {
        Collective& collective = *wave[first_lane(rest)];
        if (collective.kind == Collective::Kind::ballot) {
            collective.result = votes & collective.lanes;
        } else {
            collective.result =
                (group & bit(collective.from)) != 0 ? wave[collective.from]->value : 0;
        }
    }
    return group;
}

/// Answers those of the `joining` lanes that a GPU would run first, and returns them. It guesses by
/// their lines: lanes in a branch or a loop come before those that wait below it.
u64 complete_join(Threads wave, u64 joining) {
    const Collective* first = wave[first_lane(joining)];
    for (u64 rest = joining; rest != 0; rest &= rest - 1) {
        const Collective* const other = wave[first_lane(rest)];
        first = std::pair(other->value, other->line) < std::pair(first->value, first->line) ? other
                                                                                            : first;
    }
    u64 group = 0;
    for (u64 rest = joining; rest != 0; rest &= rest - 1) {
        group |= is_same_call(*first, *wave[first_lane(rest)]) ? bit(first_lane(rest)) : 0;
    }
    for (u64 rest = group; rest != 0; rest &= rest - 1) {
        wave[first_lane(rest)]->result = group;
    }
    return group;
}

/// Returns the lanes whose wave operations completed.
u64 complete_wave(Threads wave) {
    u64 live = 0;
    u64 pending = 0;
    u64 joining = 0;
    for (std::size_t lane = 0; lane < wave.size(); ++lane) {
        if (wave[lane] != nullptr) {
            live |= bit(lane);
            const Collective::Kind kind = wave[lane]->kind;
            (kind == Collective::Kind::join ? joining : pending) |=
                kind != Collective::Kind::barrier ? bit(lane) : 0;
        }
    }
    u64 completed = 0;
    while (pending != 0) {
        const u32 lane = first_lane(pending);
        completed |= complete_operation(wave, live, lane);
        pending &= ~(completed | bit(lane));
    }
    // Lanes that have just gone on may yet reach a join.
    return completed != 0 || joining == 0 ? completed : complete_join(wave, joining);
}

std::size_t complete_barrier(Threads waiting, std::span<u32> released) {
    std::size_t count = 0;
    for (u32 rank = 0; rank < waiting.size(); ++rank) {
        if (const Collective* collective = waiting[rank]) {
            released[count++] = rank;
            if (collective->kind != Collective::Kind::barrier ||
                !is_same_call(*collective, *waiting[released[0]])) {
                return 0;
            }
        }
    }
    return count;
}

} // namespace

std::size_t complete_collectives(Threads waiting, u32 wave_size, std::span<u32> released) {
    std::size_t count = complete_barrier(waiting, released);
    if (count != 0) {
        return count;
    }
    for (u32 first = 0; first < waiting.size(); first += wave_size) {
        const Threads wave =
            waiting.subspan(first, std::min<std::size_t>(wave_size, waiting.size() - first));
        for (u64 lanes = complete_wave(wave); lanes != 0; lanes &= lanes - 1) {
            released[count++] = first + first_lane(lanes);
        }
    }
    return count;
}

u32 stuck_rank(Threads waiting) {
    // A stuck wave operation also holds up any barrier, so it is the better one to blame.
    auto culprit = std::ranges::find_if(waiting, [](const Collective* collective) {
        return collective != nullptr && collective->kind != Collective::Kind::barrier;
    });
    if (culprit == waiting.end()) {
        culprit = std::ranges::find_if(
            waiting, [](const Collective* collective) { return collective != nullptr; });
    }
    return static_cast<u32>(culprit - waiting.begin());
}

} // namespace accel::detail
