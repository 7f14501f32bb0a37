#include "pool.hpp"

#include "device_state.hpp"

#include <bit>

namespace accel::detail {
namespace {

constexpr std::size_t max_request = std::size_t{1} << 60;
constexpr std::size_t max_cached_on_host = std::size_t{1} << 30;
/// How many cached blocks of a fitting size are looked at.
constexpr int max_candidates = 16;

/// Eight sizes for each doubling, and never more than 2 MiB of slack.
std::size_t size_class(std::size_t bytes) {
    const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 512, 2 << 20);
    return (bytes + step - 1) / step * step;
}

} // namespace

void GiveBack::operator()(MemoryBlock* block) const noexcept {
    pool->cache(std::unique_ptr<MemoryBlock>(block), block->bytes);
}

Pool::~Pool() {
    // Another device's stream can never use these blocks, and this device's streams are gone.
    static_cast<void>(trim(Trim::idle));
}

void Pool::cache(std::unique_ptr<MemoryBlock> block, std::size_t bytes_in_use) {
    const std::lock_guard lock(mutex_);
    Shelf& place = shelf(block->kind);
    place.totals.in_use -= bytes_in_use;
    place.totals.cached += block->bytes;
    place.blocks.emplace(block->bytes, std::move(block));
}

PooledBlock Pool::reuse(MemoryKind kind, std::size_t bytes, const Timeline* stream,
                        std::vector<Use>& obstacles) {
    const std::lock_guard lock(mutex_);
    Shelf& place = shelf(kind);
    auto [candidate, last] = place.blocks.equal_range(bytes);
    for (int seen = 0; candidate != last && seen < max_candidates; ++candidate, ++seen) {
        std::vector<Use> pending = candidate->second->usage.pending(stream);
        if (pending.empty()) {
            place.totals.cached -= bytes;
            place.totals.in_use += bytes;
            return {place.blocks.extract(candidate).mapped().release(), {this}};
        }
        if (obstacles.empty()) {
            obstacles = std::move(pending);
        }
    }
    return nullptr;
}

Result<PooledBlock> Pool::take(MemoryKind kind, std::size_t bytes, const Timeline* stream) {
    const DeviceInfo& info = device_.info();
    if (bytes > (kind == MemoryKind::device ? info.memory : max_request)) {
        return exhausted(kind, bytes, 0);
    }
    // The CPU's blocks are exact, so that a sanitizer sees the first byte past the end.
    const std::size_t size = info.backend == Backend::cpu ? bytes : size_class(bytes);

    std::vector<Use> obstacles;
    if (auto block = reuse(kind, size, stream, obstacles)) {
        return block;
    }
    if (!obstacles.empty()) {
        for (const Use& use : obstacles) {
            use.timeline->poll();
        }
        if (auto block = reuse(kind, size, stream, obstacles)) {
            return block;
        }
    }
    if (totals(kind).cached > (kind == MemoryKind::device ? info.memory / 8 : max_cached_on_host)) {
        ACCEL_TRY(trim(Trim::idle));
    }

    auto block = std::make_unique<MemoryBlock>();
    const Result<void*> address = allocate(kind, size);
    if (!address) {
        const Error& error = address.error();
        return error.kind() == ErrorKind::out_of_memory
                   ? exhausted(kind, bytes, error.vendor_code())
                   : error;
    }
    block->kind = kind;
    block->address = address.value();
    block->bytes = size;
    const std::lock_guard lock(mutex_);
    shelf(kind).totals.in_use += size;
    return PooledBlock(block.release(), {this});
}

Result<void*> Pool::allocate(MemoryKind kind, std::size_t bytes) {
    Result<void*> address = device_.driver().allocate(kind, bytes);
    for (const Trim which : {Trim::idle, Trim::all}) {
        if (!address && address.error().kind() == ErrorKind::out_of_memory) {
            ACCEL_TRY(trim(which));
            address = device_.driver().allocate(kind, bytes);
        }
    }
    return address;
}

Error Pool::exhausted(MemoryKind kind, std::size_t bytes, int vendor_code) {
    static constexpr std::array names{"device", "pinned", "managed"};
    std::string message =
        to_text("out of {} memory: asked for {} ({} bytes)",
                names.at(static_cast<std::size_t>(kind)), size_text(bytes), bytes);
    if (const auto free = device_.driver().free_memory(); free && kind != MemoryKind::pinned) {
        message += to_text(", and {} of {} is free", size_text(free.value()),
                           size_text(device_.info().memory));
    }
    message += to_text("; this program holds {}", size_text(totals(kind).in_use));
    return {ErrorKind::out_of_memory, std::move(message), vendor_code};
}

Result<> Pool::trim(Trim which) {
    std::vector<std::unique_ptr<MemoryBlock>> blocks;
    {
        const std::lock_guard lock(mutex_);
        for (Shelf& place : shelves_) {
            for (auto& [bytes, block] : std::exchange(place.blocks, {})) {
                blocks.push_back(std::move(block));
            }
            place.totals.cached = 0;
        }
    }
    FirstError first;
    for (auto& block : blocks) {
        if (which == Trim::all) {
            first.note(wait_for(block->usage.pending()));
        }
        if (block->usage.pending().empty()) {
            first.note(device_.driver().release(block->kind, block->address));
        } else {
            cache(std::move(block), 0);
        }
    }
    return first.result();
}

Pool::Totals Pool::totals(MemoryKind kind) {
    const std::lock_guard lock(mutex_);
    return shelf(kind).totals;
}

} // namespace accel::detail
