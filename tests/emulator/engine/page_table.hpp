// The GPU's view of memory.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace accel::testing::engine {

/// Maps the GPU's addresses to the host's. One thread at a time may change it, while any number of
/// others look addresses up.
class PageTable {
public:
    static constexpr std::uint64_t page_bytes = 4096;
    static constexpr std::uint64_t address_limit = std::uint64_t{1} << 47;

    /// A null `host` unmaps the pages.
    void map(std::uint64_t address, std::uint64_t bytes, std::byte* host) {
        for (std::uint64_t at = address; at < address + bytes; at += page_bytes) {
            std::atomic<Leaf*>& leaf = leaves_.at(at / leaf_bytes);
            if (leaf.load() == nullptr) {
                leaf = new Leaf{};
            }
            (*leaf)[at % leaf_bytes / page_bytes].store(
                host != nullptr ? host + (at - address) : nullptr, std::memory_order_relaxed);
        }
    }

    /// Null unless the whole range is mapped, and in one piece on the host too.
    [[nodiscard]] std::byte* find(std::uint64_t address, std::uint64_t bytes) const {
        std::byte* const first = find_byte(address);
        const std::uint64_t next_page = address - address % page_bytes + page_bytes;
        for (std::uint64_t at = next_page; first != nullptr && at < address + bytes;
             at += page_bytes) {
            if (find_byte(at) != first + (at - address)) {
                return nullptr;
            }
        }
        return first;
    }

private:
    static constexpr std::uint64_t leaf_bytes = std::uint64_t{1} << 30;
    /// Never freed, so that a look-up needs no lock.
    using Leaf = std::array<std::atomic<std::byte*>, leaf_bytes / page_bytes>;

    [[nodiscard]] std::byte* find_byte(std::uint64_t address) const {
        const Leaf* leaf = address < address_limit ? leaves_[address / leaf_bytes].load() : nullptr;
        if (leaf == nullptr) {
            return nullptr;
        }
        std::byte* page =
            (*leaf)[address % leaf_bytes / page_bytes].load(std::memory_order_relaxed);
        return page != nullptr ? page + address % page_bytes : nullptr;
    }

    std::array<std::atomic<Leaf*>, address_limit / leaf_bytes> leaves_{};
};

} // namespace accel::testing::engine
