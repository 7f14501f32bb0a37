// Draining one stream's text ring into the sink.
#pragma once

#include "decoder.hpp"
#include "ring_reader.hpp"
#include "thread_pool.hpp"

#include <array>

namespace accel::detail {

class TextReader {
public:
    /// Takes lines, and the number of the launch that printed them.
    using Deliver = std::function<void(std::string_view lines, u32 launch)>;

    TextReader(RingReader& ring, Deliver deliver) : ring_(ring), deliver_(std::move(deliver)) {}

    /// Delivers all the whole lines of work that has ended, and some of what is running.
    void drain();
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
    u32 read_one();
    u32 read_together(u32 slots);
    [[nodiscard]] u32 backlog() const;
    void flush();

    RingReader& ring_;
    const Deliver deliver_;
    TextDecoder decoder_;
    TextBuffer lines_;

    const u32 share_count_ = std::clamp(available_cores() / 2, 2U, max_shares);
    std::array<Share, max_shares> shares_;
    ThreadPool threads_{share_count_};
};

} // namespace accel::detail
