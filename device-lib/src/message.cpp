// Where a message's words go: to the text ring in fragments, or into a fault's record.
#include "message.hpp"
#include "ring.hpp"

namespace accel::detail {

[[gnu::noinline]] void send_fragment(Message& message, bool ends) {
    // The host's copy of a static initialiser prints already.
    if (!in_launch()) {
        message.count = 0;
        return;
    }
    require_stack_room();
    const LaunchHeader header = target::launch();
    Ring& ring = header.context->text;
    const Peers peers;
    const u64 ticket = peers.from_leader(peers.leads() ? take_ticket(ring) : 0);
    u64* const slot = slot_of(ring, ticket);

    u64* word = slot + text_header_words + peers.rank();
    *word = target::index() << 8 | (message.started ? 0 : fragment_starts) |
            (ends ? fragment_ends : 0) | message.count;
    for (u32 i = 0; i < message.count; ++i) {
        word += peers.count();
        *word = message.words[i];
    }
    message.count = 0;
    message.started = true;

    // The leader's release then covers every lane's stores.
    target::converge(peers.mask());
    if (peers.leads()) {
        slot[text_lanes_word] = peers.count();
        slot[text_launch_word] = launch_number(*header.context, header.launch);
        publish(*slot, ticket);
    }
    target::converge(peers.mask());
}

[[gnu::noinline]] void put(Message& message, u64 word) {
    if (FaultRecord* const record = message.fault) {
        if (message.count < sizeof record->message / sizeof word) {
            record->message[message.count] = word;
        }
        record->message_words = ++message.count;
        return;
    }
    if (message.count == fragment_words - 1) {
        send_fragment(message, false);
    }
    message.words[message.count++] = word;
}

[[gnu::noinline]] void put_bytes(Message& message, const char* text, u64 length) {
    for (; length >= sizeof(u64); length -= sizeof(u64), text += sizeof(u64)) {
        u64 word = 0;
        __builtin_memcpy(&word, text, sizeof word);
        put(message, word);
    }
    if (length > 0) {
        u64 word = 0;
        while (length > 0) {
            word = word << 8 | static_cast<unsigned char>(text[--length]);
        }
        put(message, word);
    }
}

} // namespace accel::detail
