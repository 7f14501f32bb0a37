// WMMA and MFMA: D = A * B + C for tiles of 16 x 16, with 16-bit factors and sums of floats.
#include "wave.hpp"

namespace accel::testing::engine {
namespace {

using Tile = std::array<std::array<double, 16>, 16>;

Operand in_register(Operand first, std::uint32_t distance) {
    first.index += first.file == File::vector ? distance : 0;
    return first;
}

/// By the row of A or the column of B, and then by k. Each 16 lanes hold `count` values of k, two
/// to a register. A factor whose format is not floating holds the upper halves of floats.
Tile read_factor(Wave& wave, const Operand& first, std::uint32_t count) {
    Tile tile{};
    const Lanes lanes(low_bits(wave.width));
    for (std::uint32_t i = 0; i < count; ++i) {
        Operand part = in_register(first, i / 2);
        part.shift = i % 2 * 16;
        const Reals values = read_reals(wave, part, lanes);
        for (std::uint32_t lane = 0; lane < wave.width; ++lane) {
            const double value =
                first.format == Format::floating
                    ? values[lane]
                    : std::bit_cast<float>(static_cast<std::uint32_t>(values[lane]) << 16);
            double& element = tile[lane % 16][(lane / 16 * count + i) % 16];
            const bool is_copy = count == 16 && lane >= 16;
            if (is_copy &&
                std::bit_cast<std::uint64_t>(element) != std::bit_cast<std::uint64_t>(value)) {
                throw Fault("gave the two halves of its wave different factors");
            }
            element = value;
        }
    }
    return tile;
}

/// The immediate says how many values of k a lane holds. That is all 16 on RDNA 3, whose wave's two
/// halves take turns at the rows of the result.
void multiply_tiles(Wave& wave, const Step& step) {
    const Lanes lanes(low_bits(wave.width));
    if (wave.exec() != lanes.mask) {
        throw Fault("multiplied matrices with some of its lanes off");
    }
    const auto count = static_cast<std::uint32_t>(step.immediate);
    const Tile a = read_factor(wave, step.sources[0], count);
    const Tile b = read_factor(wave, step.sources[1], count);
    const std::uint32_t registers = 256 / wave.width;
    std::array<Reals, 8> sums;
    for (std::uint32_t i = 0; i < registers; ++i) {
        sums[i] = read_reals(wave, in_register(step.sources[2], i), lanes);
        for (std::uint32_t lane = 0; lane < wave.width; ++lane) {
            const std::uint32_t row = count == 16 ? 2 * i + lane / 16 : lane / 16 * registers + i;
            for (std::size_t k = 0; k < 16; ++k) {
                sums[i][lane] += a[row][k] * b[lane % 16][k];
            }
        }
    }
    for (std::uint32_t i = 0; i < registers; ++i) {
        write_reals(wave, in_register(step.target, i), lanes, sums[i]);
    }
}

constexpr NamedHandler handlers[] = {{"multiply_tiles", multiply_tiles}};

} // namespace

std::span<const NamedHandler> matrix_handlers() { return handlers; }

} // namespace accel::testing::engine
