#pragma once

#include "memory/pool.hpp"

#include <accel/detail/wire.hpp>

#include <cstring>

namespace accel::detail {

inline u64 load_acquire(const u64& word) { return __atomic_load_n(&word, __ATOMIC_ACQUIRE); }
inline void store_release(u64& word, u64 value) {
    __atomic_store_n(&word, value, __ATOMIC_RELEASE);
}

/// The host's end of a Ring. Any thread may peek, and one at a time may pop.
class RingReader {
public:
    RingReader(u32 slot_count, u32 slot_words) : slot_count_(slot_count), slot_words_(slot_words) {}

    [[nodiscard]] bool is_open() const { return open_.load(std::memory_order_acquire); }
    [[nodiscard]] u32 slot_count() const { return slot_count_; }

    /// Returns what kernels need to write to it. Call open() once they have that.
    Result<Ring> reserve(Pool& pool) {
        const std::size_t bytes = (counter_words + std::size_t{slot_count_} * slot_words_) * 8;
        ACCEL_TRY(memory_, pool.take(MemoryKind::pinned, bytes));
        std::memset(memory_->address, 0, bytes);
        return Ring{0,           0,          memory_->as<u64>(), memory_->as<u64>() + counter_words,
                    slot_count_, slot_words_};
    }
    void open() { open_.store(true, std::memory_order_release); }

    /// The slot `ahead` after the next unread one, or nothing if it has not been published.
    [[nodiscard]] std::span<const u64> peek(u64 ahead = 0) const {
        if (!is_open()) {
            return {};
        }
        const u64 ticket = read_.load(std::memory_order_acquire) + ahead;
        const u64* slot =
            memory_->as<u64>() + counter_words + (ticket & (slot_count_ - 1)) * slot_words_;
        return {slot, load_acquire(*slot) == ticket + 1 ? slot_words_ : 0};
    }

    void pop(u32 slots) {
        read_.store(read_.load(std::memory_order_relaxed) + slots, std::memory_order_release);
    }
    /// Lets kernels reuse the slots that were popped.
    void release() { store_release(*memory_->as<u64>(), read_.load(std::memory_order_relaxed)); }

private:
    /// The count of read slots has cache lines of its own, since waiting kernels poll it.
    static constexpr std::size_t counter_words = 32;

    const u32 slot_count_;
    const u32 slot_words_;
    std::atomic<bool> open_ = false;
    std::atomic<u64> read_ = 0;
    PooledBlock memory_;
};

} // namespace accel::detail
