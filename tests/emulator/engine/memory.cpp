// Loads, stores and atomics.
//
// The address is sources[0] + sources[1] + immediate. sources[2] is the data, and sources[3] the
// value that a compare-and-swap expects.
#include "wave.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace accel::testing::engine {
namespace {

[[noreturn, gnu::cold]] void stray_global(std::uint64_t address, std::uint32_t bytes) {
    throw PageFault(
        fmt::format("accessed {} bytes at {:#x}, which is not mapped for the GPU", bytes, address),
        address);
}

[[noreturn, gnu::cold]] void stray_local(const char* what, std::uint64_t offset,
                                         std::uint32_t bytes, std::uint64_t limit) {
    throw Fault(fmt::format("accessed {} bytes at offset {:#x} of {}, which holds {} bytes", bytes,
                            offset, what, limit));
}

std::byte* locate_global(const Wave& wave, std::uint64_t address, std::uint32_t bytes) {
    std::byte* place = wave.memory->find(address, bytes);
    if (place == nullptr) {
        stray_global(address, bytes);
    }
    return place;
}

inline std::byte* locate(const Wave& wave, Space space, std::uint32_t lane, std::uint64_t address,
                         std::uint32_t bytes) {
    const std::uint64_t aperture = space == Space::flat ? address >> 32 : 0;
    const std::uint64_t offset = address & low_bits(32);
    if (space == Space::stack || aperture == stack_aperture) {
        if (offset + bytes > wave.stack_bytes) {
            stray_local("its stack", offset, bytes, wave.stack_bytes);
        }
        return wave.stacks + std::size_t{lane} * wave.stack_bytes + offset;
    }
    if (space == Space::shared || aperture == shared_aperture) {
        if (offset + bytes > wave.shared.size()) {
            stray_local("shared memory", offset, bytes, wave.shared.size());
        }
        return &wave.shared[offset];
    }
    return locate_global(wave, address, bytes);
}

/// Calls `access(lane, pointer)` for each active lane.
template <class Access>
void each_address(Wave& wave, const Step& step, const Lanes& lanes, std::uint32_t bytes,
                  Access access) {
    const Words addresses = read(wave, step.sources[0], lanes);
    const std::uint64_t base =
        read_scalar(wave, step.sources[1]) + static_cast<std::uint64_t>(step.immediate);
    const Space space = step.space;
    lanes.each_active([&](std::uint32_t lane) {
        access(lane, locate(wave, space, lane, base + addresses[lane], bytes));
    });
}

// The host may be using the same memory, so an aligned value moves in one piece.
template <class T>
T fetch(std::byte* place) {
    if (reinterpret_cast<std::uintptr_t>(place) % sizeof(T) == 0) {
        return std::atomic_ref(*reinterpret_cast<T*>(place)).load(std::memory_order_acquire);
    }
    T value;
    std::memcpy(&value, place, sizeof value);
    return value;
}

template <class T>
void put(std::byte* place, T value) {
    if (reinterpret_cast<std::uintptr_t>(place) % sizeof(T) == 0) {
        std::atomic_ref(*reinterpret_cast<T*>(place)).store(value, std::memory_order_release);
    } else {
        std::memcpy(place, &value, sizeof value);
    }
}

template <class T>
void load_narrow(Wave& wave, const Step& step) {
    const Lanes lanes(wave.exec());
    const bool is_signed = step.target.format == Format::signed_integer;
    Words values;
    each_address(wave, step, lanes, sizeof(T), [&](std::uint32_t lane, std::byte* place) {
        const T value = fetch<T>(place);
        values[lane] =
            is_signed ? static_cast<std::uint64_t>(sign_extend(value, 8 * sizeof(T))) : value;
    });
    write(wave, step.target, lanes, values);
}

template <class T>
void store_narrow(Wave& wave, const Step& step) {
    const Lanes lanes(wave.exec());
    const Words values = read(wave, step.sources[2], lanes);
    each_address(wave, step, lanes, sizeof(T), [&](std::uint32_t lane, std::byte* place) {
        put(place, static_cast<T>(values[lane]));
    });
}

template <std::uint32_t Count>
void load_words(Wave& wave, const Step& step) {
    std::uint32_t* registers = wave.vector(step.target.index);
    const std::uint32_t width = wave.width;
    each_address(wave, step, Lanes(wave.exec()), 4 * Count,
                 [&](std::uint32_t lane, std::byte* place) {
                     for (std::uint32_t i = 0; i + 1 < Count; i += 2) {
                         const auto both = fetch<std::uint64_t>(place + 4 * i);
                         registers[i * width + lane] = static_cast<std::uint32_t>(both);
                         registers[(i + 1) * width + lane] = static_cast<std::uint32_t>(both >> 32);
                     }
                     if constexpr (Count % 2 == 1) {
                         constexpr std::uint32_t last = Count - 1;
                         registers[last * width + lane] = fetch<std::uint32_t>(place + 4 * last);
                     }
                 });
}

template <std::uint32_t Count>
void store_words(Wave& wave, const Step& step) {
    const std::uint32_t* registers = wave.vector(step.sources[2].index);
    const std::uint32_t width = wave.width;
    each_address(wave, step, Lanes(wave.exec()), 4 * Count,
                 [&](std::uint32_t lane, std::byte* place) {
                     for (std::uint32_t i = 0; i + 1 < Count; i += 2) {
                         const std::uint64_t high = registers[(i + 1) * width + lane];
                         put(place + 4 * i, high << 32 | registers[i * width + lane]);
                     }
                     if constexpr (Count % 2 == 1) {
                         constexpr std::uint32_t last = Count - 1;
                         put(place + 4 * last, registers[last * width + lane]);
                     }
                 });
}

void load_scalars(Wave& wave, const Step& step) {
    std::uint64_t address = read_scalar(wave, step.sources[0]) +
                            read_scalar(wave, step.sources[1]) +
                            static_cast<std::uint64_t>(step.immediate);
    // The hardware ignores the address bits that would misalign a scalar load.
    address -= address % std::min(step.bytes, 4U);
    std::uint32_t* registers = &wave.scalars[step.target.index];
    const std::byte* place = locate_global(wave, address, step.bytes);
    *registers = 0;
    std::memcpy(registers, place, step.bytes);
    if (step.target.format == Format::signed_integer) {
        *registers = static_cast<std::uint32_t>(sign_extend(*registers, 8 * step.bytes));
    }
}

template <class T, class Update>
void update_atomically(Wave& wave, const Step& step) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const auto typed = [](std::uint64_t x) { return std::bit_cast<T>(static_cast<Bits>(x)); };
    const Lanes lanes(wave.exec());
    const Words data = read(wave, step.sources[2], lanes);
    const Words expected = read(wave, step.sources[3], lanes);
    Words previous;
    each_address(wave, step, lanes, sizeof(T), [&](std::uint32_t lane, std::byte* place) {
        if (const auto address = reinterpret_cast<std::uintptr_t>(place); address % sizeof(T)) {
            throw Fault(fmt::format("made a misaligned atomic access at {:#x}", address));
        }
        const std::atomic_ref cell(*reinterpret_cast<Bits*>(place));
        const auto updated = [&](Bits old) {
            const T value = Update{}(typed(old), typed(data[lane]), typed(expected[lane]));
            return std::bit_cast<Bits>(value);
        };
        Bits old = cell.load();
        while (!cell.compare_exchange_weak(old, updated(old))) {
        }
        previous[lane] = old;
    });
    write(wave, step.target, lanes, previous);
}

template <class Narrow, class Wide, class Update>
constexpr Handler atomic(Update /*update*/) {
    return [](Wave& wave, const Step& step) {
        step.bytes == 4 ? update_atomically<Narrow, Update>(wave, step)
                        : update_atomically<Wide, Update>(wave, step);
    };
}

constexpr Handler on_unsigned(auto update) { return atomic<std::uint32_t, std::uint64_t>(update); }
constexpr Handler on_signed(auto update) { return atomic<std::int32_t, std::int64_t>(update); }
constexpr Handler on_floats(auto update) { return atomic<float, double>(update); }

constexpr auto sum = [](auto old, auto x, auto) { return old + x; };
constexpr auto least = [](auto old, auto x, auto) { return std::min(old, x); };
constexpr auto greatest = [](auto old, auto x, auto) { return std::max(old, x); };

constexpr NamedHandler handlers[] = {
    {"load_1", load_narrow<std::uint8_t>},
    {"load_2", load_narrow<std::uint16_t>},
    {"load_4", load_words<1>},
    {"load_8", load_words<2>},
    {"load_12", load_words<3>},
    {"load_16", load_words<4>},
    {"store_1", store_narrow<std::uint8_t>},
    {"store_2", store_narrow<std::uint16_t>},
    {"store_4", store_words<1>},
    {"store_8", store_words<2>},
    {"store_12", store_words<3>},
    {"store_16", store_words<4>},
    {"load_scalars", load_scalars},
    {"atomic_swap", on_unsigned([](auto, auto x, auto) { return x; })},
    {"atomic_cmpswap", on_unsigned([](auto old, auto x, auto y) { return old == y ? x : old; })},
    {"atomic_add", on_unsigned(sum)},
    {"atomic_sub", on_unsigned([](auto old, auto x, auto) { return old - x; })},
    {"atomic_and", on_unsigned([](auto old, auto x, auto) { return old & x; })},
    {"atomic_or", on_unsigned([](auto old, auto x, auto) { return old | x; })},
    {"atomic_xor", on_unsigned([](auto old, auto x, auto) { return old ^ x; })},
    {"atomic_inc", on_unsigned([](auto old, auto x, auto) { return old >= x ? 0 : old + 1; })},
    {"atomic_dec", on_unsigned([](auto old, auto x, auto) { return std::min(old - 1, x); })},
    {"atomic_min", on_unsigned(least)},
    {"atomic_max", on_unsigned(greatest)},
    {"atomic_smin", on_signed(least)},
    {"atomic_smax", on_signed(greatest)},
    {"atomic_fadd", on_floats(sum)},
    {"atomic_fmin", on_floats([](auto old, auto x, auto) { return std::fmin(old, x); })},
    {"atomic_fmax", on_floats([](auto old, auto x, auto) { return std::fmax(old, x); })},
};

} // namespace

std::span<const NamedHandler> memory_handlers() { return handlers; }

} // namespace accel::testing::engine
