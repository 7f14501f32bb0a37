// Runs the formulas that the worker derives from AMD's pseudo-code. One step evaluates a formula
// into the wave's cells, and those after it store a cell each, or compare it with what tinygrad's
// emulator has stored.
#include "wave.hpp"

#include <algorithm>
#include <new>

namespace accel::testing::engine {
namespace {

using u64 = std::uint64_t;
using i64 = std::int64_t;

/// The one lane of a scalar instruction, known when compiling.
struct OneLane {
    static constexpr std::uint32_t first = 0;
    static constexpr std::uint32_t end = 1;
};

template <class Range>
[[gnu::always_inline]] inline void compute(const Operation& operation, const Words* cells,
                                           Range lanes, u64* __restrict result) {
    const u64* a = cells[operation.a].data();
    const u64 immediate = operation.constant;
    const auto each = [&](auto function) {
        for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
            result[lane] = function(lane);
        }
    };
    const auto binary = [&](auto function) {
        if (operation.b == Operation::no_cell) {
            each([&](std::size_t lane) { return static_cast<u64>(function(a[lane], immediate)); });
        } else {
            const u64* b = cells[operation.b].data();
            each([&](std::size_t lane) { return static_cast<u64>(function(a[lane], b[lane])); });
        }
    };
    switch (operation.code) {
        using enum Operation::Code;
    case constant:
        return each([&](std::size_t) { return immediate; });
    case lane:
        return each([](std::size_t number) { return number; });
    case add:
        return binary([](u64 x, u64 y) { return x + y; });
    case subtract:
        return binary([](u64 x, u64 y) { return x - y; });
    case multiply:
        return binary([](u64 x, u64 y) { return x * y; });
    case multiply_high:
        return binary([](u64 x, u64 y) { return __uint128_t{x} * y >> 64; });
    case bit_and:
        return binary([](u64 x, u64 y) { return x & y; });
    case bit_or:
        return binary([](u64 x, u64 y) { return x | y; });
    case bit_xor:
        return binary([](u64 x, u64 y) { return x ^ y; });
    case shift_left:
        return binary([](u64 x, u64 y) { return y < 64 ? x << y : 0; });
    case shift_right:
        return binary([](u64 x, u64 y) { return y < 64 ? x >> y : 0; });
    case shift_right_signed:
        return binary([](u64 x, u64 y) { return static_cast<i64>(x) >> std::min<u64>(y, 63); });
    case Operation::Code::sign_extend:
        return binary([](u64 x, u64 bits) {
            const u64 sign = bits == 0 ? 0 : u64{1} << (std::min<u64>(bits, 64) - 1);
            return bits == 0 ? 0 : ((x & (2 * sign - 1)) ^ sign) - sign;
        });
    case equal:
        return binary([](u64 x, u64 y) { return x == y; });
    case less:
        return binary([](u64 x, u64 y) { return x < y; });
    case less_signed:
        return binary([](u64 x, u64 y) { return static_cast<i64>(x) < static_cast<i64>(y); });
    case select:
        return each([&](std::size_t number) {
            return a[number] != 0 ? cells[operation.b][number] : cells[operation.c][number];
        });
    }
}

/// The immediate is the number of sources.
template <bool Scalar>
void evaluate(Wave& wave, const Step& step) {
    const Lanes lanes(Scalar ? 1 : wave.exec());
    const auto sources = static_cast<std::size_t>(step.immediate);
    std::vector<Words>& cells = wave.cells->values;
    cells.resize(std::max(cells.size(), sources + step.formula.size()));
    wave.cells->active_lanes = lanes.mask;
    Words* next = cells.data();
    for (const Operand& source : std::span(step.sources).first(sources)) {
        // Built in place, because assigning would copy the idle lanes too.
        new (next++) Words(read(wave, source, lanes));
    }
    for (const Operation& operation : step.formula) {
        if constexpr (Scalar) {
            compute(operation, cells.data(), OneLane{}, next++->data());
        } else {
            compute(operation, cells.data(), lanes, next++->data());
        }
    }
}

/// The cell that the immediate names.
const Words& result_of(const Wave& wave, const Step& step) {
    return wave.cells->values[static_cast<std::size_t>(step.immediate)];
}

/// A bit for each lane. An inactive lane gives zero.
u64 mask_of(const Wave& wave, const Step& step) {
    const Words& bits = result_of(wave, step);
    u64 mask = 0;
    Lanes(wave.cells->active_lanes).each_active([&](std::uint32_t lane) {
        mask |= (bits[lane] & 1) << lane;
    });
    return mask;
}

void assign(Wave& wave, const Step& step) {
    write(wave, step.target, Lanes(wave.cells->active_lanes), result_of(wave, step));
}

void assign_mask(Wave& wave, const Step& step) {
    write_scalar(wave, step.target, mask_of(wave, step));
}

void demand_agreement(u64 by_pseudo_code, u64 by_tinygrad) {
    if (by_pseudo_code != by_tinygrad) {
        throw Fault("got " + std::to_string(by_pseudo_code) + " from AMD's pseudo-code, but " +
                    std::to_string(by_tinygrad) + " from tinygrad");
    }
}

void expect(Wave& wave, const Step& step) {
    const Lanes lanes(wave.cells->active_lanes);
    const Words stored = read(wave, step.target, lanes);
    const u64 field = low_bits(step.target.bits);
    lanes.each_active([&](std::uint32_t lane) {
        demand_agreement(result_of(wave, step)[lane] & field, stored[lane] & field);
    });
}

/// tinygrad also computes carries for inactive lanes, where the hardware writes zero.
void expect_mask(Wave& wave, const Step& step) {
    demand_agreement(mask_of(wave, step),
                     read_scalar(wave, step.target) & wave.cells->active_lanes);
    assign_mask(wave, step);
}

constexpr NamedHandler handlers[] = {
    {"evaluate_scalar", evaluate<true>},
    {"evaluate_vector", evaluate<false>},
    {"assign", assign},
    {"assign_mask", assign_mask},
    {"expect", expect},
    {"expect_mask", expect_mask},
};

} // namespace

std::span<const NamedHandler> formula_handlers() { return handlers; }

} // namespace accel::testing::engine
