#include "services/print/decoder.hpp"

#include <array>

namespace accel::detail {
namespace {

/// Calls `visit(header, words)` for each lane while it returns true. False for a damaged slot too.
template <class Visit>
bool each_fragment(std::span<const u64> slot, const Visit& visit) {
    if (slot.size() < text_header_words) {
        return false;
    }
    const u64 lanes = slot[text_lanes_word];
    const std::span<const u64> body = slot.subspan(text_header_words);
    if (lanes == 0 || lanes > body.size() / fragment_words) {
        return false;
    }
    for (u64 lane = 0; lane < lanes; ++lane) {
        // A copy, so that what is checked is what is used.
        std::array<u64, fragment_words - 1> words;
        const u64 header = body[lane];
        const u64 count = std::min<u64>(header & fragment_count_mask, words.size());
        for (u64 k = 0; k < count; ++k) {
            words[k] = body[(k + 1) * lanes + lane];
        }
        if (!visit(header, std::span<const u64>(words.data(), count))) {
            return false;
        }
    }
    return true;
}

} // namespace

bool read_whole_lines(std::span<const u64> slot, Renderer& renderer, TextBuffer& out) {
    return each_fragment(slot, [&](u64 header, std::span<const u64> words) {
        if ((~header & (fragment_starts | fragment_ends)) != 0) {
            return false;
        }
        renderer.render(words, out);
        return out.size() == 0 || out[out.size() - 1] == '\n';
    });
}

void TextDecoder::read(std::span<const u64> slot, TextBuffer& out) {
    if (slot.size() > text_launch_word) {
        if (const auto launch = static_cast<u32>(slot[text_launch_word]); launch != launch_) {
            end_launch(out);
            launch_ = launch;
        }
    }
    const bool intact = each_fragment(slot, [&](u64 header, std::span<const u64> words) {
        read_fragment(header, words, out);
        return true;
    });
    if (!intact) {
        append(out, "[accel cannot print a line: a kernel overwrote it]\n");
    }
}

void TextDecoder::read_fragment(u64 header, std::span<const u64> words, TextBuffer& out) {
    const u64 thread = header >> 8;
    const bool starts = (header & fragment_starts) != 0;
    const bool ends = (header & fragment_ends) != 0;
    if (starts && ends) {
        finish(thread, words, out);
        return;
    }
    auto& messages = threads_[thread].messages;
    if (starts || messages.empty()) {
        messages.emplace_back();
    }
    messages.back().insert(messages.back().end(), words.begin(), words.end());
    if (ends) {
        const std::vector<u64> message = std::move(messages.back());
        messages.pop_back();
        finish(thread, message, out);
    }
}

void TextDecoder::finish(u64 thread, std::span<const u64> message, TextBuffer& out) {
    const std::size_t start = out.size();
    renderer_.render(message, out);
    const std::string_view text(out.data() + start, out.size() - start);
    const auto known = threads_.find(thread);
    if (known == threads_.end() && text.ends_with('\n')) {
        return;
    }

    Thread& state = threads_[thread];
    const std::size_t newline = text.rfind('\n');
    const std::size_t whole =
        newline == std::string_view::npos ? 0 : state.line.size() + newline + 1;
    state.line += text;
    out.resize(start);
    append(out, std::string_view(state.line).substr(0, whole));
    state.line.erase(0, whole);
    if (state.line.empty() && state.messages.empty()) {
        threads_.erase(thread);
    }
}

void TextDecoder::end_launch(TextBuffer& out) {
    for (const auto& [index, thread] : threads_) {
        append(out, thread.line);
    }
    threads_.clear();
}

} // namespace accel::detail
