#pragma once

#include "services/print/renderer.hpp"

#include <map>

namespace accel::detail {

/// Appends a slot's text and returns true if each of its fragments is a message that ends a line.
bool read_whole_lines(std::span<const u64> slot, Renderer& renderer, TextBuffer& out);

/// Turns one stream's text slots into whole lines. It trusts nothing in them.
class TextDecoder {
public:
    /// Appends the lines that the slot completes.
    void read(std::span<const u64> slot, TextBuffer& out);

    /// Appends what the current launch's threads left without a newline.
    void end_launch(TextBuffer& out);

    void discard_unfinished() noexcept { threads_.clear(); }

    [[nodiscard]] bool is_between_lines() const { return threads_.empty(); }
    /// The number of the launch that wrote the last slot.
    [[nodiscard]] u32 launch() const { return launch_; }

private:
    struct Thread {
        /// Several, when a value prints while it is being printed.
        std::vector<std::vector<u64>> messages;
        std::string line;
    };

    void read_fragment(u64 header, std::span<const u64> words, TextBuffer& out);
    void finish(u64 thread, std::span<const u64> message, TextBuffer& out);

    Renderer renderer_;
    u32 launch_ = 0;
    /// Only those in the middle of a message or a line.
    std::map<u64, Thread> threads_;
};

} // namespace accel::detail
