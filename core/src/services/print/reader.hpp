// Draining one stream's text ring into the sink.
#pragma once

#include "base/function_ref.hpp"
#include "base/thread_pool.hpp"
#include "services/print/decoder.hpp"
#include "services/ring_reader.hpp"

#include <array>

namespace accel::detail {

/// One thread at a time may use it. Its calls throw if the host runs out of memory.
class TextReader {
public:
    /// Takes lines, and the number of the launch that printed them.
    using Deliver = std::function<void(std::string_view lines, u32 launch)>;

    TextReader(RingReader& ring, Deliver deliver) : ring_(ring), deliver_(std::move(deliver)) {}

    /// Delivers all the whole lines of work that has ended, and some of what is running.
    /// `may_enter` is asked before each launch's first slot, once all earlier text is delivered.
    void drain(FunctionRef<bool(u32 launch)> may_enter);
    /// Forgets the text that is held and the rest of that launch's, and returns its number.
    u32 discard_launch() noexcept;
    /// Delivers what the current launch left without a newline.
    void end_launch();
    [[nodiscard]] u32 launch() const { return decoder_.launch(); }

private:
    /// Consecutive slots, formatted by one thread.
    struct Share {
        Renderer renderer;
        TextBuffer lines;
        u32 slots_done = 0;
    };
    static constexpr u32 max_shares = 6;

    /// These return how many slots they read.
    u32 read_one(FunctionRef<bool(u32 launch)> may_enter);
    u32 read_together(u32 slots);
    [[nodiscard]] u32 backlog() const;
    void flush();

    RingReader& ring_;
    const Deliver deliver_;
    TextDecoder decoder_;
    TextBuffer lines_;
    /// The launch whose slots are passed over, or 0.
    u32 discarded_ = 0;

    const u32 share_count_ = std::clamp(available_cores() / 2, 2U, max_shares);
    std::array<Share, max_shares> shares_;
    ThreadPool threads_{share_count_};
};

} // namespace accel::detail
