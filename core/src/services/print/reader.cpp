#include "services/print/reader.hpp"

#include "base/gate.hpp"

namespace accel::detail {
namespace {

constexpr std::size_t batch_bytes = 128 << 10;
/// Fewer lines than this are not worth waking threads for.
constexpr u64 min_shared_lines = 2048;

} // namespace

void TextReader::flush() {
    if (lines_.size() != 0) {
        deliver_({lines_.data(), lines_.size()}, launch());
        lines_.clear();
    }
}

void TextReader::end_launch() {
    decoder_.end_launch(lines_);
    flush();
}

u32 TextReader::discard_launch() noexcept {
    decoder_.discard_unfinished();
    lines_ = TextBuffer();
    return discarded_ = launch();
}

u32 TextReader::read_one(FunctionRef<bool(u32 launch)> may_enter) {
    const std::span<const u64> slot = ring_.peek();
    if (slot.empty()) {
        return 0;
    }
    const auto writer = static_cast<u32>(slot[text_launch_word]);
    if (writer != launch()) {
        end_launch();
        if (!may_enter(writer)) {
            return 0;
        }
    }
    if (writer != discarded_) {
        decoder_.read(slot, lines_);
    }
    ring_.pop(1);
    if (lines_.size() >= batch_bytes) {
        ring_.release();
        flush();
    }
    return 1;
}

/// The waiting slots of the current launch, if they are worth sharing out. Half of the ring at
/// most, so that kernels fill one half while the other is read.
u32 TextReader::backlog() const {
    u32 slots = 0;
    u64 lines = 0;
    for (; slots < ring_.slot_count() / 2; ++slots) {
        const std::span<const u64> slot = ring_.peek(slots);
        if (slot.empty() || static_cast<u32>(slot[text_launch_word]) != launch()) {
            break;
        }
        lines += slot[text_lanes_word];
    }
    return lines >= min_shared_lines ? slots : 0;
}

/// Slots of nothing but whole lines can be formatted in any order. A share stops at any other.
u32 TextReader::read_together(u32 slots) {
    const auto start_of = [&](u32 share) { return slots * share / share_count_; };
    const auto read_share = [&](unsigned way) {
        if (way == 0) {
            flush();
            return;
        }
        Share& share = shares_.at(way - 1);
        share.lines.clear();
        share.slots_done = 0;
        for (u32 at = start_of(way - 1); at < start_of(way); ++at, ++share.slots_done) {
            const std::size_t before = share.lines.size();
            if (!read_whole_lines(ring_.peek(at), share.renderer, share.lines)) {
                share.lines.resize(before);
                break;
            }
        }
    };
    std::atomic<bool> lacked_memory = false;
    threads_.run(share_count_ + 1, [&](unsigned way) {
        const CallbackScope scope;
        try {
            read_share(way);
        } catch (const std::bad_alloc&) {
            lacked_memory = true;
        }
    });
    if (lacked_memory) {
        throw std::bad_alloc();
    }
    u32 done = 0;
    for (u32 i = 0; i < share_count_ && done == start_of(i); ++i) {
        const Share& share = shares_.at(i);
        append(lines_, {share.lines.data(), share.lines.size()});
        done += share.slots_done;
    }
    ring_.pop(done);
    ring_.release();
    return done;
}

void TextReader::drain(FunctionRef<bool(u32 launch)> may_enter) {
    // One lap holds all the text of work that has ended, and later work cannot prolong it.
    u32 taken = read_one(may_enter);
    if (taken == 0) {
        return;
    }
    for (bool may_share = true; taken < ring_.slot_count();) {
        may_share = may_share && decoder_.is_between_lines() && launch() != discarded_;
        const u32 slots = may_share ? backlog() : 0;
        const u32 shared = slots != 0 ? read_together(slots) : 0;
        may_share = slots != 0 && shared == slots;
        if (shared == 0 && read_one(may_enter) == 0) {
            break;
        }
        taken += std::max(shared, 1U);
    }
    ring_.release();
    flush();
}

} // namespace accel::detail
