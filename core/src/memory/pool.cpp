#include "memory/pool.hpp"

#include <bit>
#include <limits>

namespace accel::detail {
namespace {

constexpr std::size_t max_cached_on_host = std::size_t{1} << 30;
constexpr Position after_all = std::numeric_limits<Position>::max();

/// Eight sizes for each doubling, and never more than 2 MiB of slack.
std::size_t size_class(std::size_t bytes) {
    const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 512, 2 << 20);
    return (bytes + step - 1) / step * step;
}

std::size_t group_of(const Timeline* timeline) {
    return timeline == nullptr ? 0 : timeline->index() + 1;
}

} // namespace

void GiveBack::operator()(MemoryBlock* block) const noexcept {
    const std::lock_guard lock(pool->lock_);
    pool->totals_of(block->kind).in_use -= block->bytes;
    pool->file(*block);
}

Pool::KeyOf::type Pool::KeyOf::operator()(const MemoryBlock& block) const {
    return {block.kind, block.bytes, group_of(block.filed_under.timeline),
            block.filed_under.position};
}

Pool::~Pool() {
    // The device's streams are gone, so every block is idle.
    static_cast<void>(release(Blocks::idle));
}

void Pool::file(MemoryBlock& block, const Timeline* avoided) {
    block.pending.forget_ended();
    block.filed_under = {};
    for (const Point& work : block.pending) {
        block.filed_under = work;
        if (work.timeline != avoided) {
            break;
        }
    }
    totals_of(block.kind).cached += block.bytes;
    cache_.insert(block);
}

void Pool::unfile(MemoryBlock& block) {
    totals_of(block.kind).cached -= block.bytes;
    cache_.erase(cache_.iterator_to(block));
}

MemoryBlock* Pool::find_for_stream(MemoryKind kind, std::size_t bytes, const Timeline& stream) {
    for (;;) {
        const auto found = cache_.lower_bound({kind, bytes, group_of(&stream), 0});
        if (found == cache_.end() || found->kind != kind || found->bytes != bytes ||
            found->filed_under.timeline != &stream) {
            return nullptr;
        }
        MemoryBlock& block = *found;
        if (std::ranges::all_of(block.pending, [&](const Point& work) {
                return work.timeline == &stream || work.has_ended();
            })) {
            return &block;
        }
        unfile(block);
        file(block, &stream);
    }
}

/// With none, adds the work that each stream's first block of the size is waiting for.
MemoryBlock* Pool::find_idle(MemoryKind kind, std::size_t bytes, Points* obstacles) {
    auto next = cache_.lower_bound({kind, bytes, 0, 0});
    while (next != cache_.end() && next->kind == kind && next->bytes == bytes) {
        MemoryBlock& block = *next;
        const Point awaited = block.filed_under;
        const std::size_t group = group_of(awaited.timeline);
        if (!awaited.has_ended()) {
            if (obstacles != nullptr) {
                obstacles->add(awaited);
            }
            next = cache_.upper_bound({kind, bytes, group, after_all});
        } else if (std::ranges::all_of(block.pending, &Point::has_ended)) {
            return &block;
        } else {
            unfile(block);
            file(block);
            next = cache_.lower_bound({kind, bytes, group, 0});
        }
    }
    return nullptr;
}

PooledBlock Pool::reuse(MemoryKind kind, std::size_t bytes, const Timeline* stream,
                        Points* obstacles) {
    const std::lock_guard lock(lock_);
    MemoryBlock* block = stream != nullptr ? find_for_stream(kind, bytes, *stream) : nullptr;
    if (block == nullptr) {
        block = find_idle(kind, bytes, obstacles);
    }
    if (block != nullptr) {
        unfile(*block);
        block->pending.forget_ended();
        totals_of(kind).in_use += bytes;
    }
    return {block, {this}};
}

Result<PooledBlock> Pool::take(MemoryKind kind, std::size_t bytes, Timeline* stream) {
    ACCEL_TRY(check_possible(kind, bytes));
    const std::size_t size = is_exact_ ? bytes : size_class(bytes);
    Points obstacles;
    if (auto block = reuse(kind, size, stream, &obstacles)) {
        return block;
    }
    for (const Point& obstacle : obstacles) {
        ACCEL_TRY(obstacle.timeline->poll(obstacle.position));
        if (auto block = obstacle.has_ended() ? reuse(kind, size, stream, nullptr) : nullptr) {
            return block;
        }
    }
    if (totals(kind).cached >
        (kind == MemoryKind::device ? device_bytes_ / 8 : max_cached_on_host)) {
        ACCEL_TRY(release(Blocks::idle));
    }

    auto block = std::make_unique<MemoryBlock>();
    const Result<void*> address = driver_.allocate(kind, size);
    if (!address) {
        const Error& error = address.error();
        return error.kind() == ErrorKind::out_of_memory
                   ? exhausted(kind, bytes, error.vendor_code())
                   : error;
    }
    block->kind = kind;
    block->address = address.value();
    block->bytes = size;
    const std::lock_guard lock(lock_);
    totals_of(kind).in_use += size;
    return PooledBlock(block.release(), {this});
}

/// An integrated GPU may have more memory free than its driver gives as its total.
Result<> Pool::check_large(MemoryKind kind, std::size_t bytes) {
    if (kind == MemoryKind::device && bytes <= max_request) {
        ACCEL_TRY(const std::size_t free, driver_.free_memory());
        if (bytes <= free + totals(kind).cached) {
            return success();
        }
    }
    return exhausted(kind, bytes, 0);
}

Error Pool::exhausted(MemoryKind kind, std::size_t bytes, int vendor_code) {
    static constexpr std::array names{"device", "pinned", "managed"};
    std::string message =
        to_text("out of {} memory: asked for {} ({} bytes)",
                names.at(static_cast<std::size_t>(kind)), size_text(bytes), bytes);
    if (const auto free = driver_.free_memory(); free && kind != MemoryKind::pinned) {
        message +=
            to_text(", and {} of {} is free", size_text(free.value()), size_text(device_bytes_));
    }
    message += to_text("; this program holds {}", size_text(totals(kind).in_use));
    return {ErrorKind::out_of_memory, std::move(message), vendor_code};
}

Result<> Pool::release(Blocks which) {
    FirstError first;
    Cache busy;
    std::unique_lock lock(lock_);
    // One at a time, so that other threads can reuse the rest during a wait.
    for (std::size_t left = cache_.size(); left > 0 && !cache_.empty(); --left) {
        MemoryBlock& block = *cache_.begin();
        unfile(block);
        lock.unlock();
        first.note(without_throwing(
            [&] { return which == Blocks::all ? block.pending.wait() : block.pending.poll(); }));
        if (std::ranges::all_of(block.pending, &Point::has_ended)) {
            const std::unique_ptr<MemoryBlock> owned(&block);
            first.note(
                without_throwing([&] { return driver_.release(block.kind, block.address); }));
        } else {
            busy.insert(block);
        }
        lock.lock();
    }
    busy.clear_and_dispose([&](MemoryBlock* block) { file(*block); });
    return first.result();
}

Result<> Pool::make_room(Blocks which) {
    // The cache goes first, since the rest may itself need a little of the host's memory.
    FirstError first;
    first.note(release(Blocks::idle));
    if (release_idle_) {
        first.note(without_throwing(release_idle_));
    }
    first.note(release(which));
    return first.result();
}

Result<> Pool::trim() { return make_room(Blocks::all); }

Pool::Totals Pool::totals(MemoryKind kind) {
    const std::lock_guard lock(lock_);
    return totals_of(kind);
}

} // namespace accel::detail
