#include "wave.hpp"

#include <algorithm>
#include <cmath>

namespace accel::testing::engine {
namespace {

/// Extends a value whose top bit is `sign`. With no such bit, nothing changes.
constexpr std::uint64_t extend(std::uint64_t value, std::uint64_t sign) {
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/// Picks the operand's field out of a register, and applies its modifiers.
std::uint64_t extract(const Operand& source, std::uint64_t raw) {
    const std::uint64_t field = extend(raw >> source.shift, source.sign) & low_bits(source.bits);
    const std::uint64_t is_signed = source.format == Format::signed_integer ? 1 : 0;
    return extend((field & ~source.clear) ^ source.flip, is_signed << (source.bits - 1));
}

constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t half_infinity = 0x7c00;
constexpr std::uint64_t half_nan = 0x7e00;

double from_half(std::uint64_t bits) {
    const auto exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    }
    return (bits & half_sign) != 0 ? -magnitude : magnitude;
}

std::uint64_t to_half(double value) {
    const std::uint64_t sign = std::signbit(value) ? half_sign : 0;
    const double magnitude = std::fabs(value);
    if (!(magnitude < 0x1p16)) {
        return sign | (std::isnan(value) ? half_nan : half_infinity);
    }
    // The significand's leading one, and any carry from rounding, add to the exponent field.
    const int exponent = std::max(std::ilogb(magnitude), -14);
    const double significand = std::nearbyint(std::ldexp(magnitude, 10 - exponent));
    return sign | static_cast<std::uint64_t>((exponent + 14) * 1024 + significand);
}

template <class To, class From, class Convert>
std::array<To, max_lanes> convert(const std::array<From, max_lanes>& values, const Lanes& lanes,
                                  Convert conversion) {
    std::array<To, max_lanes> converted;
    for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
        converted[lane] = conversion(values[lane]);
    }
    return converted;
}

Words encode(const Operand& target, const Lanes& lanes, const Reals& values) {
    if (target.format != Format::floating) {
        const bool is_signed = target.format == Format::signed_integer;
        const auto highest = static_cast<double>(low_bits(target.bits - (is_signed ? 1 : 0)));
        const double lowest = is_signed ? -highest - 1 : 0;
        return convert<std::uint64_t>(values, lanes, [=](double x) {
            const double bounded = std::isnan(x) ? 0 : std::clamp(x, lowest, highest);
            return static_cast<std::uint64_t>(static_cast<std::int64_t>(bounded));
        });
    }
    switch (target.bits) {
    case 16:
        return convert<std::uint64_t>(values, lanes, to_half);
    case 32:
        return convert<std::uint64_t>(values, lanes, [](double x) {
            return std::bit_cast<std::uint32_t>(static_cast<float>(x));
        });
    default:
        return convert<std::uint64_t>(values, lanes,
                                      [](double x) { return std::bit_cast<std::uint64_t>(x); });
    }
}

} // namespace

std::uint64_t read_scalar(const Wave& wave, const Operand& source) {
    return extract(source,
                   source.file == File::constant ? source.constant : wave.pair(source.index));
}

void write_scalar(Wave& wave, const Operand& target, std::uint64_t value) {
    if (target.bits == 64) {
        wave.set_pair(target.index, value);
    } else {
        wave.scalars[target.index] = static_cast<std::uint32_t>(value & low_bits(target.bits));
    }
}

Words read(Wave& wave, const Operand& source, const Lanes& lanes) {
    Words values;
    const std::size_t end = lanes.end;
    if (source.file != File::vector) {
        const std::uint64_t value = read_scalar(wave, source);
        for (std::size_t lane = lanes.first; lane < end; ++lane) {
            values[lane] = value;
        }
        return values;
    }
    const std::uint32_t* low = wave.vector(source.index);
    const std::uint32_t* high = wave.vector(source.index + 1);
    for (std::size_t lane = lanes.first; lane < end; ++lane) {
        values[lane] = extract(source, low[lane] | std::uint64_t{high[lane]} << 32);
    }
    return values;
}

void write(Wave& wave, const Operand& target, const Lanes& lanes, const Words& values) {
    if (target.file != File::vector) {
        write_scalar(wave, target, values[0]);
        return;
    }
    std::uint32_t* low = wave.vector(target.index);
    if (target.bits == 64) {
        std::uint32_t* high = wave.vector(target.index + 1);
        lanes.each_active([&](std::uint32_t lane) {
            low[lane] = static_cast<std::uint32_t>(values[lane]);
            high[lane] = static_cast<std::uint32_t>(values[lane] >> 32);
        });
        return;
    }
    const std::uint32_t shift = target.shift;
    const std::uint64_t field = low_bits(target.bits) << shift;
    const std::uint64_t kept = target.keep != 0 ? ~field : 0;
    lanes.each_active([&](std::uint32_t lane) {
        low[lane] =
            static_cast<std::uint32_t>((low[lane] & kept) | (values[lane] << shift & field));
    });
}

Reals read_reals(Wave& wave, const Operand& source, const Lanes& lanes) {
    const Words words = read(wave, source, lanes);
    if (source.format != Format::floating) {
        return convert<double>(words, lanes, [](std::uint64_t x) {
            return static_cast<double>(static_cast<std::int64_t>(x));
        });
    }
    switch (source.bits) {
    case 16:
        return convert<double>(words, lanes, from_half);
    case 32:
        return convert<double>(words, lanes, [](std::uint64_t x) {
            return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(x)));
        });
    default:
        return convert<double>(words, lanes,
                               [](std::uint64_t x) { return std::bit_cast<double>(x); });
    }
}

void write_reals(Wave& wave, const Operand& target, const Lanes& lanes, const Reals& values) {
    write(wave, target, lanes, encode(target, lanes, values));
}

} // namespace accel::testing::engine
