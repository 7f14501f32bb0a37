// The heap's size classes, and the header before each block.
#pragma once

#include "runtime.hpp"

#if !ACCEL_DETAIL_GPU
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t bytes);
}
#endif

namespace accel::detail {

inline constexpr u64 header_bytes = heap_alignment;

/// Four classes to each doubling, so rounding wastes under a quarter.
constexpr u32 class_of(u64 bytes) {
    const auto last_unit = static_cast<u32>(bytes == 0 ? 0 : (bytes - 1) / heap_alignment);
    const auto shift = static_cast<u32>(29 - std::countl_zero(last_unit | 4));
    return 4 * shift + (last_unit >> shift);
}

/// With the header.
constexpr u64 block_bytes(u32 size_class) {
    const u64 units =
        size_class < 4 ? size_class + 1 : u64{size_class % 4 + 5} << (size_class / 4 - 1);
    return header_bytes + units * heap_alignment;
}

static_assert(class_of(max_heap_bytes) < heap_size_classes);
static_assert(block_bytes(class_of(64)) == 80 && block_bytes(class_of(129)) == 176);

/// Tells AddressSanitizer, where it runs, which bytes a kernel may touch.
inline void set_accessible([[maybe_unused]] const void* address, [[maybe_unused]] u64 bytes,
                           [[maybe_unused]] bool accessible) {
#if !ACCEL_DETAIL_GPU
    if (__asan_poison_memory_region != nullptr) {
        (accessible ? __asan_unpoison_memory_region : __asan_poison_memory_region)(address, bytes);
    }
#endif
}

/// A block, named by the address after its header. Blocks are never split or joined, so a header
/// stays a header, and a thread that loses a race for a free block may still read its link.
class Block {
public:
    /// Arbitrary values that user data is unlikely to hold.
    enum class State : u32 {
        live = 0xa110'c8ed,
        free = 0xf4ee'b10c,
        /// A header inside a live block, before an address with a larger alignment.
        inner = 0x1aae'4b1c,
    };

    struct Label {
        State state;
        u32 size_class : 8;
        u32 shard : 24;
    };

    Block() = default;
    explicit Block(std::byte* data) : data_(data) {}

    explicit operator bool() const { return data_ != nullptr; }
    [[nodiscard]] std::byte* data() const { return data_; }

    [[nodiscard]] Label label() const { return std::bit_cast<Label>(read(0)); }
    void set_label(Label label) const { write(0, std::bit_cast<u64>(label)); }

    /// Live: the bytes asked for. Free: the next block's link. Inner: the distance to the outer.
    [[nodiscard]] u64 value() const { return read(1); }
    void set_value(u64 value) const { write(1, value); }

private:
    // Headers are poisoned, to catch a kernel that runs over the end of a block.
    [[nodiscard, gnu::no_sanitize_address]] u64 read(int word) const {
        return __atomic_load_n(reinterpret_cast<u64*>(data_ - header_bytes) + word,
                               __ATOMIC_RELAXED);
    }
    [[gnu::no_sanitize_address]] void write(int word, u64 value) const {
        __atomic_store_n(reinterpret_cast<u64*>(data_ - header_bytes) + word, value,
                         __ATOMIC_RELAXED);
    }

    std::byte* data_ = nullptr;
};

} // namespace accel::detail
