// Allocations, copies and fills.
#include "machine.hpp"

#include <algorithm>
#include <cstring>

extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);

namespace accel::standin {
namespace {

using detail::Direction;

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool is_host(const std::shared_ptr<Allocation>& allocation) {
    return !allocation ||
           (allocation->kind != Memory::device && allocation->kind != Memory::global);
}

/// Fresh memory is not zero. Only the ends are marked, so that a huge block stays untouched.
void scribble(std::byte* first, std::size_t bytes) {
    const std::size_t marked = std::min<std::size_t>(bytes, 64 << 10);
    std::memset(first, 0xcd, marked);
    std::memset(first + bytes - marked, 0xcd, marked);
}

} // namespace

std::size_t Machine::total_memory() const {
    return control().memory != 0 ? control().memory.load() : hardware_.memory;
}

std::size_t Machine::free_memory() const {
    return total_memory() - std::min(total_memory(), state(device()).used);
}

void Machine::demand_room() const {
    if (free_memory() == 0) {
        throw Refusal{out_of_memory};
    }
}

std::optional<Memory> Machine::kind_at(const void* address) const {
    const auto allocation = allocation_at(address, 1);
    return allocation ? std::optional(allocation->kind) : std::nullopt;
}

void Machine::track(void* address, Memory kind, std::size_t bytes) {
    auto allocation = std::make_shared<Allocation>();
    allocation->noun = Allocation::name;
    allocation->device = device();
    allocation->kind = kind;
    allocation->bytes = bytes;
    allocations_[number(address)] = std::move(allocation);
}

std::shared_ptr<Allocation> Machine::allocation_at(const void* address, std::size_t bytes) const {
    const auto after = allocations_.upper_bound(number(address));
    if (after == allocations_.begin()) {
        return nullptr;
    }
    const auto& [start, allocation] = *std::prev(after);
    const std::size_t offset = number(address) - start;
    if (offset >= allocation->bytes) {
        return nullptr;
    }
    demand(bytes <= allocation->bytes - offset,
           "{} bytes at offset {} run past the end of an allocation of {}", bytes, offset,
           allocation->bytes);
    return allocation;
}

void* Machine::allocate(Memory kind, std::size_t bytes) {
    demand(bytes != 0, "an allocation of zero bytes was requested");
    DeviceState& owner = state(device());
    const std::size_t room = kind == Memory::device ? free_memory() : hardware_.memory;
    void* address = bytes <= room ? engine_->allocate(bytes) : nullptr;
    if (address == nullptr) {
        throw Refusal{out_of_memory};
    }
    scribble(static_cast<std::byte*>(address), bytes);
    owner.used += kind == Memory::device ? bytes : 0;
    track(address, kind, bytes);
    return address;
}

void Machine::release(void* address, std::initializer_list<Memory> kinds) {
    const auto found = allocations_.find(number(address));
    demand(found != allocations_.end(), "an allocation was used after its end, or never made");
    const auto allocation = found->second;
    demand(std::ranges::count(kinds, allocation->kind) != 0,
           "memory was freed with the call for another kind");
    demand_current(*allocation);
    end(*allocation);
    allocations_.erase(found);
    // Real drivers wait here for every stream, which deadlocks a kernel that waits on this thread.
    finish_device();
    state(allocation->device).used -= allocation->kind == Memory::device ? allocation->bytes : 0;
    if (allocation->kind != Memory::registered) {
        // A kernel's heap poisons the bytes that it has not handed out.
        if (__asan_unpoison_memory_region != nullptr) {
            __asan_unpoison_memory_region(address, allocation->bytes);
        }
        scribble(static_cast<std::byte*>(address), allocation->bytes);
        engine_->release(address);
    }
}

void Machine::register_host(void* address, std::size_t bytes) {
    demand(bytes != 0, "a registration of zero bytes was requested");
    if (!hardware(device()).registers_host_memory) {
        throw Refusal{not_supported};
    }
    const auto next = allocations_.lower_bound(number(address));
    if (allocation_at(address, 1) ||
        (next != allocations_.end() && next->first - number(address) < bytes)) {
        throw Refusal{already_registered};
    }
    track(address, Memory::registered, bytes);
}

void* Machine::device_pointer(void* host) {
    (void)device();
    const auto allocation = allocation_at(host, 1);
    if (!allocation || !is_host(allocation)) {
        throw Refusal{invalid_value};
    }
    return host;
}

bool Machine::can_reach_peer(int device, int peer) const {
    (void)hardware(device), (void)hardware(peer);
    return control().has_peers && device != peer;
}

void Machine::enable_peer(int peer) {
    demand(can_reach_peer(device(), peer), "a device asked for a peer that it cannot reach");
    if (std::exchange(state(device()).reaches_peer, true)) {
        throw Refusal{peer_already_enabled};
    }
}

void Machine::copy(void* stream, const detail::CopyRequest& request) {
    const auto queue = stream_at(stream);
    demand(request.width != 0 && request.rows != 0, "a copy of zero bytes was requested");
    if (request.rows > 1) {
        const auto [narrow, wide] = std::minmax(request.to_pitch, request.from_pitch);
        demand(narrow >= request.width, "a pitch is less than the width");
        demand(wide <= static_cast<std::size_t>(control().max_pitch), "a pitch is over the limit");
    }
    const std::size_t gaps = request.rows - 1;
    const auto to = allocation_at(request.to, gaps * request.to_pitch + request.width);
    const auto from = allocation_at(request.from, gaps * request.from_pitch + request.width);
    if ((!is_host(to) && to->device != device()) || (!is_host(from) && from->device != device())) {
        demand(state(device()).reaches_peer, "a copy reaches a peer that was not enabled");
        ++control().peer_copies;
    }
    if (request.direction != Direction::inferred) {
        demand(request.direction == Direction::to_host ? is_host(to) : to != nullptr,
               "the destination is freed, or not on the side that the call names");
        demand(request.direction == Direction::to_device ? is_host(from) : from != nullptr,
               "the source is freed, or not on the side that the call names");
    }

    Work work{.run = [request]() -> Result<> {
        for (std::size_t row = 0; row < request.rows; ++row) {
            std::memcpy(static_cast<std::byte*>(request.to) + row * request.to_pitch,
                        static_cast<const std::byte*>(request.from) + row * request.from_pitch,
                        request.width);
        }
        return success();
    }};
    for (const auto& side : {to, from}) {
        if (side) {
            work.uses.push_back(side);
        }
    }
    const auto step = enqueue(*queue, std::move(work));
    // A copy with pageable memory holds up its caller, though it does not promise to.
    if (step && !(to && from)) {
        changed_.wait(mutex_, [&] { return step->done; });
    }
}

void Machine::fill(void* stream, void* address, std::uint32_t value, std::size_t unit,
                   std::size_t count) {
    const auto queue = stream_at(stream);
    demand(count != 0, "a fill of zero bytes was requested");
    demand(number(address) % unit == 0, "a fill is not aligned to its unit of {} bytes", unit);
    const auto target = allocation_at(address, unit * count);
    demand(target != nullptr, "the memory to fill is freed, or not the device's");
    if (!is_host(target)) {
        demand_current(*target);
    }
    const auto run = [first = static_cast<std::byte*>(address), value, unit,
                      bytes = unit * count]() -> Result<> {
        std::memcpy(first, &value, unit);
        for (std::size_t filled = unit; filled < bytes; filled *= 2) {
            std::memcpy(first + filled, first, std::min(filled, bytes - filled));
        }
        return success();
    };
    enqueue(*queue, {.run = run, .uses = {target}});
}

} // namespace accel::standin
