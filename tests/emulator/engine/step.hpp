// What the worker turns an instruction into: a few steps. worker/steps.py packs these
// structures and must agree with them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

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

/// One operation of a formula, which the worker derives from AMD's pseudo-code. A formula works on
/// numbered cells of 64 bits for each lane: first the step's sources, then each operation's result.
struct Operation {
    enum class Code : std::uint16_t {
        constant,
        lane,
        add,
        subtract,
        multiply,
        multiply_high,
        bit_and,
        bit_or,
        bit_xor,
        shift_left,
        shift_right,
        shift_right_signed,
        sign_extend,
        equal,
        less,
        less_signed,
        select,
    };
    /// As `b`, this stands for `constant`.
    static constexpr std::uint16_t no_cell = 0xffff;

    std::uint64_t constant;
    Code code;
    std::uint16_t a;
    std::uint16_t b;
    std::uint16_t c;
};

/// The part of a step that the worker sends as it is.
struct StepFields {
    std::array<std::uint8_t, 4> buffers; ///< The routine's arguments, by tinygrad's numbers.
    std::int32_t immediate;              ///< An offset, a condition, a pattern or a cell.
    Space space;
    std::uint32_t bytes; ///< The width of a memory access.
    std::uint32_t clamp;
    float scale; ///< The output modifier.
    Operand target;
    std::array<Operand, 4> sources;
};
static_assert(sizeof(Operand) == 56 && sizeof(Operation) == 16 && sizeof(StepFields) == 304);

using Handler = void (*)(Wave&, const Step&);
/// Code that tinygrad's emulator compiled for one kind of instruction. It takes only the buffers
/// that it uses.
using Routine = void (*)(void*, void*, void*, void*);

struct Step : StepFields {
    Handler handler = nullptr;
    Routine routine = nullptr;
    std::vector<Operation> formula;
};

struct NamedHandler {
    std::string_view name;
    Handler handler;
};

std::span<const NamedHandler> control_handlers();
std::span<const NamedHandler> float_handlers();
std::span<const NamedHandler> formula_handlers();
std::span<const NamedHandler> integer_handlers();
std::span<const NamedHandler> lane_handlers();
std::span<const NamedHandler> matrix_handlers();
std::span<const NamedHandler> memory_handlers();

} // namespace accel::testing::engine
