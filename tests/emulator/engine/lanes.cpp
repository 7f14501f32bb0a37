// Moves within a lane and between lanes.
#include "wave.hpp"

#include <fmt/core.h>

namespace accel::testing::engine {
namespace {

void move(Wave& wave, const Step& step) {
    const Lanes lanes(wave, step.target);
    write(wave, step.target, lanes, read(wave, step.sources[0], lanes));
}

Operand displaced(Operand operand, std::uint64_t distance) {
    if (distance != 0 && operand.file != File::constant) {
        const std::uint32_t limit = operand.file == File::vector ? first_accumulator : vcc_register;
        if (operand.index + distance >= limit) {
            throw Fault(fmt::format("indexed an array in registers with {}", distance));
        }
        operand.index += static_cast<std::uint32_t>(distance);
    }
    return operand;
}

/// sources[1] is added to the number of the source register, and sources[2] to the target's.
void move_indexed(Wave& wave, const Step& step) {
    const Lanes lanes(wave, step.target);
    if (lanes.mask != 0) {
        const Operand source = displaced(step.sources[0], read_scalar(wave, step.sources[1]));
        const Operand target = displaced(step.target, read_scalar(wave, step.sources[2]));
        write(wave, target, lanes, read(wave, source, lanes));
    }
}

void select(Wave& wave, const Step& step) {
    const Lanes lanes(wave, step.target);
    Words values = read(wave, step.sources[0], lanes);
    const Words others = read(wave, step.sources[1], lanes);
    Lanes(lanes.mask & read_scalar(wave, step.sources[2])).each_active([&](std::uint32_t lane) {
        values[lane] = others[lane];
    });
    write(wave, step.target, lanes, values);
}

void read_first_lane(Wave& wave, const Step& step) {
    const std::uint32_t lane = Lanes(wave.exec()).first % max_lanes;
    const Words values = read(wave, step.sources[0], Lanes(std::uint64_t{1} << lane));
    write_scalar(wave, step.target, values[lane]);
}

void read_lane(Wave& wave, const Step& step) {
    const std::uint64_t lane = read_scalar(wave, step.sources[1]) % wave.width;
    write_scalar(wave, step.target, wave.vector(step.sources[0].index)[lane]);
}

void write_lane(Wave& wave, const Step& step) {
    const std::uint64_t lane = read_scalar(wave, step.sources[1]) % wave.width;
    wave.vector(step.target.index)[lane] =
        static_cast<std::uint32_t>(read_scalar(wave, step.sources[0]));
}

/// Each lane takes sources[2] from the lane `origin(lane)`, or zero if that one is not active.
template <class Origin>
void gather(Wave& wave, const Step& step, Origin origin) {
    const Lanes lanes(wave.exec());
    const Words offered = read(wave, step.sources[2], lanes);
    Words taken;
    lanes.each_active([&](std::uint32_t lane) {
        const std::uint32_t from = origin(lane) % wave.width;
        taken[lane] = lanes.has(from) ? offered[from] : 0;
    });
    write(wave, step.target, lanes, taken);
}

std::uint32_t addressed_lane(Wave& wave, const Step& step, std::uint32_t lane) {
    const std::uint32_t address = wave.vector(step.sources[0].index)[lane];
    return (address + static_cast<std::uint32_t>(step.immediate)) / 4 % wave.width;
}

void permute_backward(Wave& wave, const Step& step) {
    gather(wave, step, [&](std::uint32_t lane) { return addressed_lane(wave, step, lane); });
}

void permute_forward(Wave& wave, const Step& step) {
    const Lanes lanes(wave.exec());
    const Words offered = read(wave, step.sources[2], lanes);
    Words taken{};
    lanes.each_active(
        [&](std::uint32_t lane) { taken[addressed_lane(wave, step, lane)] = offered[lane]; });
    write(wave, step.target, lanes, taken);
}

/// The pattern either permutes each four lanes, or holds and, or and xor masks for lane numbers.
void swizzle(Wave& wave, const Step& step) {
    const auto pattern = static_cast<std::uint32_t>(step.immediate);
    gather(wave, step, [=](std::uint32_t lane) {
        if ((pattern & 0x8000) != 0) {
            return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
        }
        return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
    });
}

/// sources[1] and sources[2] hold four bits for each lane of a row of 16: the lane that it reads,
/// in its own row or, if the immediate is 16, in the neighbouring one. Inactive lanes are read too.
void permute_rows(Wave& wave, const Step& step) {
    const std::uint64_t choices =
        read_scalar(wave, step.sources[1]) | read_scalar(wave, step.sources[2]) << 32;
    const Words offered = read(wave, step.sources[0], Lanes(low_bits(wave.width)));
    const Lanes lanes(wave.exec());
    Words taken;
    lanes.each_active([&](std::uint32_t lane) {
        const std::uint32_t row = (lane & ~15U) ^ static_cast<std::uint32_t>(step.immediate);
        taken[lane] = offered[row + (choices >> 4 * (lane % 16) & 15)];
    });
    write(wave, step.target, lanes, taken);
}

constexpr NamedHandler handlers[] = {
    {"move", move},
    {"move_indexed", move_indexed},
    {"select", select},
    {"read_first_lane", read_first_lane},
    {"read_lane", read_lane},
    {"write_lane", write_lane},
    {"permute_backward", permute_backward},
    {"permute_forward", permute_forward},
    {"permute_rows", permute_rows},
    {"swizzle", swizzle},
};

} // namespace

std::span<const NamedHandler> lane_handlers() { return handlers; }

} // namespace accel::testing::engine
