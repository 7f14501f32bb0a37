// What a kernel that overwrites its rings can send: text slots, messages and fault records.
#include "fuzz.hpp"
#include "services/faults.hpp"
#include "services/print/decoder.hpp"

#include <algorithm>
#include <cstring>

namespace {

using namespace accel;
using namespace accel::detail;
using fuzz::require;

void append_words(std::string_view bytes, std::vector<u64>& words) {
    const auto start = words.size();
    words.resize(start + (bytes.size() + 7) / 8);
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(words.data() + start));
}

/// The text before the first NUL as a format, then arguments. Mutation alone would rarely keep a
/// format's length right while it changes the format.
std::vector<u64> framed(Item item, std::string_view bytes) {
    const auto format = bytes.substr(0, bytes.find('\0'));
    std::vector<u64> message(1);
    append_words(format, message);
    const auto start = message.size();
    append_words(bytes.substr(std::min(format.size() + 1, bytes.size())), message);
    const u64 arguments = std::min<u64>((message.size() - start + 1) / 2, 0xff);
    const u64 payload = item == Item::c_format ? format.size() : format.size() << 8 | arguments;
    message.front() = payload << 8 | static_cast<u64>(item);
    return message;
}

void read_slots(std::span<const u64> words, std::size_t lanes) {
    TextDecoder decoder;
    TextBuffer out;
    while (!words.empty()) {
        const auto size = std::min(words.size(), text_header_words + lanes * fragment_words);
        // A copy, so that the sanitizer sees a read past the slot.
        const std::vector<u64> slot(words.data(), words.data() + size);
        words = words.subspan(size);

        const auto launch = decoder.launch();
        out.clear();
        decoder.read(slot, out);
        require(decoder.launch() != launch || out.size() == 0 || out[out.size() - 1] == '\n',
                "lines stay whole within a launch");
    }
    decoder.end_launch(out);
    out.clear();
    decoder.end_launch(out);
    require(out.size() == 0, "no text is given twice");
}

void render(std::span<const u64> message) {
    Renderer renderer;
    TextBuffer first;
    TextBuffer second;
    renderer.render(message, first);
    renderer.render(message, second);
    require(fmt::to_string(first) == fmt::to_string(second), "a cached format prints the same");

    FaultRecord record{};
    record.message_words = message.size();
    std::copy_n(message.begin(), std::min(message.size(), std::size(record.message)),
                record.message);
    require(fault_error(record, "k", "").kind() == ErrorKind::panic, "a message is a panic");
}

void read_fault(std::string_view bytes) {
    FaultRecord record;
    // Not zero, so that the file's name may have no end.
    std::memset(static_cast<void*>(&record), 'x', sizeof record);
    std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof record),
                reinterpret_cast<char*>(&record));
    require(fault_error(record, "k", "thrown").message().starts_with("kernel k "),
            "a fault names its kernel");
}

} // namespace

// The first byte chooses what the rest is.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) {
        return 0;
    }
    const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
    std::vector<u64> words;
    append_words(bytes, words);
    switch (data[0] % 5) {
    case 0:
        read_slots(words, 1 + data[0] / 5U % 4);
        break;
    case 1:
        render(words);
        break;
    case 2:
        render(framed(Item::line, bytes));
        break;
    case 3:
        render(framed(Item::c_format, bytes));
        break;
    default:
        read_fault(bytes);
    }
    return 0;
}
