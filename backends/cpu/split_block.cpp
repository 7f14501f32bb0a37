#include "split_block.hpp"

#include "collectives.hpp"

#include <algorithm>

namespace accel::detail {
namespace {

void complete_ballots(SplitThreads& threads, u32 count, u32 wave_size) {
    for (u32 first = 0; first < count; first += wave_size) {
        const u32 lanes = std::min(wave_size, count - first);
        u64 votes = 0;
        for (u32 lane = 0; lane < lanes; ++lane) {
            const bool vote = threads.call[first + lane] != 0 && threads.value[first + lane] != 0;
            votes |= u64{vote} << lane;
        }
        std::fill_n(threads.result + first, lanes, votes);
    }
}

void complete_shuffles(SplitThreads& threads, u32 count, u32 wave_size) {
    const u32 last_lane = wave_size - 1;
    for (u32 rank = 0; rank < count; ++rank) {
        if (threads.call[rank] != 0) {
            const u32 from = (rank & ~last_lane) | (threads.from[rank] & last_lane);
            threads.result[rank] =
                from < count && threads.call[from] != 0 ? threads.value[from] : 0;
        }
    }
}

} // namespace

SplitRelease SplitBlock::release(SplitThreads& threads, const SplitCall* calls, u32 count,
                                 u32 wave_size) {
    std::uint8_t in_some = 0;
    std::uint8_t in_all = 0xff;
    for (u32 rank = 0; rank < count; ++rank) {
        const std::uint8_t call = threads.call[rank];
        in_some |= call;
        in_all &= call != 0 ? call : std::uint8_t{0xff};
    }
    if (in_some == 0) {
        return {};
    }
    if (in_some != in_all || calls[in_all].has_lanes != 0) {
        return release_each(threads, calls, count, wave_size);
    }
    // As is usual, the threads that remain are all at one call, which then completes.
    if (calls[in_all].kind == Collective::Kind::ballot) {
        complete_ballots(threads, count, wave_size);
    } else if (calls[in_all].kind == Collective::Kind::shuffle) {
        complete_shuffles(threads, count, wave_size);
    }
    std::copy_n(threads.call, count, threads.released);
    return {u64{1} << in_all};
}

SplitRelease SplitBlock::release_each(SplitThreads& threads, const SplitCall* calls, u32 count,
                                      u32 wave_size) {
    for (u32 rank = 0; rank < count; ++rank) {
        threads.released[rank] = 0;
        waiting_[rank] = nullptr;
        if (threads.call[rank] != 0) {
            const SplitCall& call = calls[threads.call[rank]];
            Collective& collective = collectives_[rank] = {call.kind, call.file, call.line};
            if (call.kind != Collective::Kind::barrier) {
                collective.lanes = call.has_lanes != 0 ? threads.lanes[rank] : ~u64{0};
                collective.value = threads.value[rank];
                collective.from = threads.from[rank];
            }
            waiting_[rank] = &collective;
        }
    }
    const std::span waiting(waiting_.data(), count);
    const std::size_t released = complete_collectives(waiting, wave_size, ranks_);
    if (released == 0) {
        return {0, stuck_rank(waiting)};
    }
    SplitRelease release;
    for (const u32 rank : std::span(ranks_.data(), released)) {
        threads.result[rank] = collectives_[rank].result;
        threads.released[rank] = threads.call[rank];
        release.calls |= u64{1} << threads.call[rank];
    }
    return release;
}

} // namespace accel::detail
