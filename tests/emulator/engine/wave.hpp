// The state of one wave, and how steps read and write its registers.
#pragma once

#include "page_table.hpp"
#include "step.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace accel::testing::engine {

/// Ends a dispatch. The text completes "the kernel ...".
struct Fault : std::runtime_error {
    using runtime_error::runtime_error;
};

/// A Fault that the hardware would report to the runtime.
struct PageFault : Fault {
    PageFault(const std::string& text, std::uint64_t where) : Fault(text), address(where) {}
    std::uint64_t address;
};

inline constexpr std::uint32_t max_lanes = 64;
using Words = std::array<std::uint64_t, max_lanes>;
using Reals = std::array<double, max_lanes>;

// Scalar registers are numbered as instructions encode them. tinygrad puts the program counter
// after those, and worker/steps.py adds registers of its own to both files.
inline constexpr std::uint32_t vcc_register = 106;
inline constexpr std::uint32_t exec_register = 126;
inline constexpr std::uint32_t pc_register = 256;
inline constexpr std::uint32_t discarded_scalar = 310;
inline constexpr std::uint32_t scalar_registers = 320;
inline constexpr std::uint32_t first_accumulator = 256;
inline constexpr std::uint32_t vector_registers = 516;

/// Flat addresses with these upper halves reach shared memory and the lane's stack.
inline constexpr std::uint64_t shared_aperture = 0x1'0000;
inline constexpr std::uint64_t stack_aperture = 0x2'0000;

enum class State { running, sleeping, at_barrier, ended };

/// What the last formula computed, for the steps that follow it.
struct Cells {
    std::vector<Words> values;
    std::uint64_t active_lanes = 0;
};

struct Wave {
    alignas(64) std::array<std::uint32_t, vector_registers * max_lanes> vectors;
    std::array<std::uint32_t, scalar_registers> scalars;
    std::uint64_t pc; ///< While a step runs, the address of the next instruction.
    std::uint32_t width;
    State state;
    const std::byte* instruction; ///< The one that is running, as the host sees it.
    const PageTable* memory;
    Cells* cells;
    std::span<std::byte> shared;
    std::byte* stacks; ///< One after another, `stack_bytes` for each lane.
    std::uint32_t stack_bytes;

    std::uint32_t* vector(std::uint32_t index) { return &vectors[index * width]; }

    [[nodiscard]] std::uint64_t pair(std::uint32_t index) const {
        return scalars[index] | std::uint64_t{scalars[index + 1]} << 32;
    }
    void set_pair(std::uint32_t index, std::uint64_t value) {
        scalars[index] = static_cast<std::uint32_t>(value);
        scalars[index + 1] = static_cast<std::uint32_t>(value >> 32);
    }
    /// A register with one bit for each lane.
    [[nodiscard]] std::uint64_t mask(std::uint32_t index) const {
        return width == 64 ? pair(index) : scalars[index];
    }
    [[nodiscard]] std::uint64_t exec() const { return mask(exec_register); }
};

/// The lanes that a step works on. Steps compute every lane from `first` to `end`, which
/// vectorises, and apply the mask when they write.
struct Lanes {
    explicit Lanes(std::uint64_t active)
        : mask(active), first(static_cast<std::uint32_t>(std::countr_zero(active))),
          end(static_cast<std::uint32_t>(64 - std::countl_zero(active))) {}

    /// A scalar result is computed once, whatever lanes are active.
    Lanes(const Wave& wave, const Operand& target)
        : Lanes(target.file == File::vector ? wave.exec() : 1) {}

    [[nodiscard]] bool has(std::uint32_t lane) const { return (mask >> lane & 1) != 0; }

    template <class Function>
    void each_active(Function function) const {
        for (std::uint64_t left = mask; left != 0; left &= left - 1) {
            function(static_cast<std::uint32_t>(std::countr_zero(left)));
        }
    }

    std::uint64_t mask;
    std::uint32_t first;
    std::uint32_t end;
};

constexpr std::uint64_t low_bits(std::uint32_t count) { return ~std::uint64_t{0} >> (64 - count); }

constexpr std::int64_t sign_extend(std::uint64_t value, std::uint32_t bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// The value of a constant or of a scalar register.
std::uint64_t read_scalar(const Wave& wave, const Operand& source);
void write_scalar(Wave& wave, const Operand& target, std::uint64_t value);

/// Each lane's bits; a signed integer is extended to 64 of them.
Words read(Wave& wave, const Operand& source, const Lanes& lanes);
void write(Wave& wave, const Operand& target, const Lanes& lanes, const Words& values);

/// Each lane's number. A double holds every format exactly, 64-bit integers aside.
Reals read_reals(Wave& wave, const Operand& source, const Lanes& lanes);
/// Rounds to a floating format; truncates and saturates to an integer.
void write_reals(Wave& wave, const Operand& target, const Lanes& lanes, const Reals& values);

} // namespace accel::testing::engine
