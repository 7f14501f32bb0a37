#include "arena.hpp"

#include "arena_layout.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace accel::testing {
namespace {

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

// The worker maps the same address, so it must be one that a new process never uses by itself.
// AddressSanitizer leaves the first region to the program, and ThreadSanitizer the second.
std::byte* map_at_free_address(int file) {
    constexpr std::uint64_t arenas_per_region = 24;
    for (const std::uint64_t region : {0x2000'0000'0000ULL, 0x10'0000'0000ULL}) {
        for (std::uint64_t i = 0; i < arenas_per_region; ++i) {
            void* wanted = reinterpret_cast<void*>(region + i * arena_bytes);
            void* mapped = ::mmap(wanted, arena_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
            if (mapped == wanted) {
                return static_cast<std::byte*>(mapped);
            }
            if (mapped != MAP_FAILED) {
                ::munmap(mapped, arena_bytes);
            }
        }
    }
    return nullptr;
}

} // namespace

Result<std::unique_ptr<Arena>> Arena::create() {
    Descriptor file(::memfd_create("accel-emulator", MFD_CLOEXEC));
    if (file.number() < 0 || ::ftruncate(file.number(), arena_bytes) != 0) {
        return system_failure("create its memory");
    }
    std::byte* base = map_at_free_address(file.number());
    if (base == nullptr) {
        return system_failure("reserve 8 GiB of address space", ENOMEM);
    }
    // A core dump would otherwise make every page of the sparse file real.
    ::madvise(base, arena_bytes, MADV_DONTDUMP);
    return std::make_unique<Arena>(std::move(file), base);
}

Arena::Arena(Descriptor file, std::byte* base)
    : file_(std::move(file)), base_(base),
      free_{{granule_map_bytes, arena_bytes - granule_map_bytes}} {}

Arena::~Arena() { ::munmap(base_, arena_bytes); }

void* Arena::allocate(std::size_t bytes) {
    if (bytes > arena_bytes) {
        return nullptr;
    }
    const std::uint64_t usable = round_up(bytes, granule_bytes);
    // One more granule stays unmarked, so that running off the end is a fault.
    const std::uint64_t length = usable + granule_bytes;

    const std::lock_guard lock(mutex_);
    const auto range = std::ranges::find_if(free_, [&](auto& r) { return r.second >= length; });
    if (range == free_.end()) {
        return nullptr;
    }
    const auto [offset, available] = *range;
    free_.erase(range);
    if (available > length) {
        free_.emplace(offset + length, available - length);
    }
    used_.emplace(offset, length);
    mark(offset, usable, true);
    return base_ + offset;
}

void Arena::release(void* address) {
    // A forked child shares the memory, and its destructors must not take it from the parent.
    if (::getpid() != owner_) {
        return;
    }
    const std::lock_guard lock(mutex_);
    const auto block = used_.extract(reinterpret_cast<std::uintptr_t>(address) -
                                     reinterpret_cast<std::uintptr_t>(base_));
    if (block.empty()) {
        return;
    }
    const std::uint64_t offset = block.key();
    std::uint64_t length = block.mapped();
    mark(offset, length, false);
    return_pages(offset, length);

    if (const auto following = free_.extract(offset + length)) {
        length += following.mapped();
    }
    const auto after = free_.lower_bound(offset);
    if (after != free_.begin()) {
        auto& [previous_offset, previous_length] = *std::prev(after);
        if (previous_offset + previous_length == offset) {
            previous_length += length;
            return;
        }
    }
    free_.emplace(offset, length);
}

void Arena::mark(std::uint64_t offset, std::uint64_t length, bool allocated) {
    std::memset(base_ + offset / granule_bytes, allocated ? 1 : 0, length / granule_bytes);
}

void Arena::return_pages(std::uint64_t offset, std::uint64_t length) {
    constexpr std::uint64_t unit = 64 << 10; // A multiple of every page size.
    const std::uint64_t first = round_up(offset, unit);
    const std::uint64_t last = (offset + length) / unit * unit;
    if (first < last) {
        ::madvise(base_ + first, last - first, MADV_REMOVE);
    }
}

} // namespace accel::testing
