// What the worker turns an instruction into: a short chain of steps. worker/steps.py packs these
// structures and must agree with them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace accel::testing::engine {

struct Wave;
struct Step;

enum class File : std::uint32_t { constant, scalar, vector };
enum class Format : std::uint32_t { unsigned_integer, signed_integer, floating };
enum class Space : std::uint32_t { flat, global, stack, shared };

/// A field of a register or of a pair of registers, or a constant.
struct Operand {
    std::uint64_t constant;
    std::uint64_t clear; ///< The `abs` modifier: bits that a read clears.
    std::uint64_t flip;  ///< The `neg` modifier: bits that a read then inverts.
    File file;
    std::uint32_t index;
    Format format;
    std::uint32_t bits;
    std::uint32_t shift;
    std::uint32_t sign; ///< If not zero, the top bit of a narrower field that a read extends.
    std::uint32_t keep; ///< Whether writing a narrow field leaves the rest of the register.
};

using Handler = void (*)(Wave&, const Step&);
/// Code that tinygrad compiled for one kind of instruction. It takes only the buffers it uses.
using Routine = void (*)(void*, void*, void*, void*);

struct Step {
    Handler handler;
    const Step* next;
    Routine routine;
    std::array<std::uint32_t, 3> encoding; ///< The instruction, for the routine to read.
    std::array<std::uint8_t, 4> buffers;   ///< The routine's arguments, by tinygrad's numbers.
    std::uint32_t size;                    ///< Of the whole instruction, in bytes.
    std::int32_t immediate;                ///< An offset, a condition or a pattern.
    Space space;
    std::uint32_t bytes; ///< The width of a memory access.
    std::uint32_t clamp;
    float scale; ///< The output modifier.
    Operand target;
    std::array<Operand, 4> sources;
};
static_assert(sizeof(Operand) == 56 && sizeof(Step) == 344);

struct NamedHandler {
    std::string_view name;
    Handler handler;
};

std::span<const NamedHandler> control_handlers();
std::span<const NamedHandler> float_handlers();
std::span<const NamedHandler> integer_handlers();
std::span<const NamedHandler> lane_handlers();
std::span<const NamedHandler> memory_handlers();

} // namespace accel::testing::engine
