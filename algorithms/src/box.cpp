#include <accel/algorithms/detail/box.hpp>

#include <algorithm>

namespace accel::detail::algorithms {
namespace {

u64 extent_of(const Range& axis) {
    return axis.end > axis.begin ? static_cast<u64>(axis.end) - static_cast<u64>(axis.begin) : 0;
}

/// The least power of two that covers the extent, up to `most`.
u32 block_for(u64 extent, u32 most) { return std::bit_ceil(at_most(extent, most)); }

} // namespace

Result<u64> count_points(const DeviceInfo& device, const char* algorithm,
                         std::span<const Range> axes, u32 counts, const std::int64_t* lowest,
                         const std::int64_t* highest) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if ((counts >> i & 1) != 0 && axes[i].end < 0) {
            return refusal(device, algorithm,
                           "a count is negative (" + std::to_string(axes[i].end) + ")");
        }
    }
    if (std::ranges::find(axes, 0U, extent_of) != axes.end()) {
        return u64{0};
    }
    // No launch has more threads.
    constexpr u64 max_points = u64{1} << 56;
    u64 points = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const auto [begin, end] = axes[i];
        if (begin < lowest[i] || end - 1 > highest[i]) {
            return refusal(
                device, algorithm,
                "parameter " + std::to_string(i + 1) + " of the lambda cannot hold the index " +
                    std::to_string(begin < lowest[i] ? begin : end - 1) + ": take a std::int64_t");
        }
        if (__builtin_mul_overflow(points, extent_of(axes[i]), &points) || points > max_points) {
            return refusal(device, algorithm, "there are more than 2^56 points");
        }
    }
    return points;
}

BoxParts::BoxParts(const DeviceInfo& device, std::span<const Range> axes) {
    auto& [x, y, z] = along_;
    x = {axes.back().begin, extent_of(axes.back())};
    y = {axes[axes.size() - 2].begin, extent_of(axes[axes.size() - 2])};
    for (const Range& axis : axes.first(axes.size() - 2)) {
        z.extent *= extent_of(axis);
    }

    // A GPU's cache serves a block's neighbouring rows, and the CPU's vectors want long ones.
    const bool is_cpu = device.backend == Backend::cpu;
    const u32 threads = is_cpu ? cpu_block_threads : block_threads;
    x.block = block_for(x.extent, is_cpu ? threads : 64);
    y.block = block_for(y.extent, threads / x.block);
    z.block = block_for(z.extent, std::min(threads / x.block / y.block, device.limits.block.z));
    x.block = block_for(x.extent, threads / y.block / z.block);

    // A launch of this size has its variants, and every device can make it.
    x.step = u64{1} << 30;
    y.step = u64{65535} * y.block;
    z.step = u64{65535} * z.block;
}

bool BoxParts::advance() {
    for (Along& axis : along_) {
        axis.done += axis.step;
        if (axis.done < axis.extent) {
            return true;
        }
        axis.done = 0;
    }
    return false;
}

BoxPart BoxParts::part() const {
    BoxPart part{};
    for (std::size_t i = 0; i < 3; ++i) {
        const Along& axis = along_[i];
        part.first[i] = axis.begin + static_cast<std::int64_t>(axis.done);
        part.extent[i] = static_cast<u32>(std::min(axis.step, axis.extent - axis.done));
    }
    return part;
}

Shape BoxParts::shape() const {
    const auto& [x, y, z] = along_;
    const BoxPart whole = part();
    return {Grid{divide_up(whole.extent[0], x.block), divide_up(whole.extent[1], y.block),
                 divide_up(whole.extent[2], z.block)},
            Block{x.block, y.block, z.block}};
}

} // namespace accel::detail::algorithms
