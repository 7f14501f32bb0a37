// The integer operations whose pseudo-code leaves something to the manual's prose: those that
// clamp, the narrow ones, and the halves of packed and dual instructions.
#include "wave.hpp"

#include <algorithm>

namespace accel::testing::engine {
namespace {

/// One lane's sources, extended to 64 bits so that nothing overflows before it is clamped.
struct Inputs {
    std::int64_t a;
    std::int64_t b;
    std::int64_t c;
    std::uint32_t bits;

    /// `a` as a shift count.
    [[nodiscard]] std::int64_t count() const { return a & (bits - 1); }
};

template <class Function>
void apply(Wave& wave, const Step& step) {
    const Lanes lanes(wave, step.target);
    const Words a = read(wave, step.sources[0], lanes);
    const Words b = read(wave, step.sources[1], lanes);
    const Words c = read(wave, step.sources[2], lanes);
    const bool is_signed = step.target.format == Format::signed_integer;
    const auto highest =
        static_cast<std::int64_t>(low_bits(step.target.bits - (is_signed ? 1 : 0)));
    const std::int64_t lowest = is_signed ? -highest - 1 : 0;
    Words results;
    for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
        const std::int64_t result = Function{}(
            Inputs{static_cast<std::int64_t>(a[lane]), static_cast<std::int64_t>(b[lane]),
                   static_cast<std::int64_t>(c[lane]), step.target.bits});
        results[lane] = static_cast<std::uint64_t>(
            step.clamp != 0 ? std::clamp(result, lowest, highest) : result);
    }
    write(wave, step.target, lanes, results);
}

template <class Function>
constexpr Handler lanewise(Function /*function*/) {
    return apply<Function>;
}

constexpr NamedHandler handlers[] = {
    {"integer_add", lanewise([](Inputs x) { return x.a + x.b + x.c; })},
    {"integer_sub", lanewise([](Inputs x) { return x.a - x.b - x.c; })},
    {"integer_subrev", lanewise([](Inputs x) { return x.b - x.a - x.c; })},
    {"integer_mad", lanewise([](Inputs x) { return x.a * x.b + x.c; })},
    {"integer_mul_hi", lanewise([](Inputs x) { return x.a * x.b >> 32; })},
    {"integer_and", lanewise([](Inputs x) { return x.a & x.b; })},
    {"integer_min", lanewise([](Inputs x) { return std::min(x.a, x.b); })},
    {"integer_max", lanewise([](Inputs x) { return std::max(x.a, x.b); })},
    {"integer_shift_left", lanewise([](Inputs x) { return x.b << x.count(); })},
    {"integer_shift_right", lanewise([](Inputs x) { return x.b >> x.count(); })},
};

} // namespace

std::span<const NamedHandler> integer_handlers() { return handlers; }

} // namespace accel::testing::engine
