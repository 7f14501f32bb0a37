#include "code/kernel.hpp"

namespace accel::detail {
namespace {

constexpr u64 usual_block = 256;
/// A thread's index travels with its text in 56 bits.
constexpr u64 max_threads = u64{1} << 56;
/// CUDA allows more than this only on request.
constexpr std::size_t default_shared_bytes = std::size_t{48} << 10;
/// With fewer than this on each compute unit, a GPU waits for memory. Such a launch is also short
/// enough to gain by starting early.
constexpr u64 threads_to_fill_a_unit = 1024;

constexpr u64 divide_up(u64 value, u64 by) { return value / by + (value % by != 0 ? 1 : 0); }

Dim3 narrow(const Axes& axes) {
    return {static_cast<u32>(axes.x), static_cast<u32>(axes.y), static_cast<u32>(axes.z)};
}

std::string size_words(const RequiredSize& size) {
    return to_text("{} x {} x {}", size[0], size[1], size[2]);
}

} // namespace

Result<> LoadedKernel::describe(std::string image, u32 bound) {
    ACCEL_TRY(const auto facts, driver_.facts(handle));
    const Limits& limits = device_.limits;
    attributes.image = std::move(image);
    attributes.max_threads_per_block =
        std::min({facts.max_threads_per_block, limits.threads_per_block, bound != 0 ? bound : ~0U});
    attributes.registers = facts.registers;
    attributes.local_bytes = facts.local_bytes;
    attributes.static_shared_bytes = facts.static_shared_bytes;
    attributes.max_dynamic_shared_bytes =
        limits.shared_memory_per_block -
        std::min(limits.shared_memory_per_block, facts.static_shared_bytes);
    return success();
}

Result<> LoadedKernel::add_variant(const VariantManifest& manifest, FunctionHandle function,
                                   const VariantSettings& settings) {
    ACCEL_TRY(const FunctionFacts facts, driver_.facts(function));
    const bool needs_many = manifest.factor != 1 || manifest.assumes_constant_memory;
    const u64 fewest_threads =
        needs_many && !settings.is_eager
            ? threads_to_fill_a_unit * device_.compute_units * manifest.factor
            : 0;
    // One that has run out of registers is no faster.
    if (facts.local_bytes <= attributes.local_bytes) {
        variants.add(manifest, function, facts, fewest_threads);
    }
    return success();
}

Error LoadedKernel::over_limit(std::string_view what, u64 value, std::string_view limit,
                               u64 most) const {
    if (const auto as_signed = static_cast<std::int64_t>(value); as_signed < 0) {
        return fail(ErrorKind::invalid_argument, "cannot launch {}: {} is negative ({})", name,
                    what, as_signed);
    }
    return fail(ErrorKind::invalid_argument, "cannot launch {}: {} is {}, over {} of {}", name,
                what, value, limit, most);
}

Result<Geometry> LoadedKernel::plan_threads(u64 count) const {
    if ((required_block[0] | required_cluster[0]) != 0) [[unlikely]] {
        return plan_required(count);
    }
    const DeviceInfo& info = device_;
    // A 64-bit division is slow enough to show in a launch, so the usual sizes need none.
    const u64 lanes = info.wave_size - 1;
    const u64 block = std::min<u64>((std::clamp<u64>(count, 1, usual_block) + lanes) & ~lanes,
                                    attributes.max_threads_per_block);
    const u64 blocks = block == usual_block ? divide_up(count, usual_block)
                       : count <= block     ? std::min<u64>(count, 1)
                                            : divide_up(count, block);
    Geometry geometry{{static_cast<u32>(blocks)}, {static_cast<u32>(block)}, 0, count};
    if (blocks > info.limits.grid.x || blocks * block > info.limits.threads_per_axis) [[unlikely]] {
        const u64 widest = std::min<u64>(info.limits.grid.x, info.limits.threads_per_axis / block);
        // index() spans the axes, but a foreign kernel would look only along x.
        const u64 rows = !is_foreign() ? std::min<u64>(info.limits.grid.y, 65535) : 1;
        const u64 most = std::min(widest * block * rows, max_threads);
        if (count > most) {
            return over_limit("the number of threads", count, "the device's limit", most);
        }
        geometry.grid.y = static_cast<u32>(divide_up(blocks, widest));
        geometry.grid.x = static_cast<u32>(divide_up(blocks, geometry.grid.y));
    }
    return geometry;
}

Result<Geometry> LoadedKernel::plan_required(u64 count) const {
    for (const auto& [size, of] :
         {std::pair(required_block, "blocks"), {required_cluster, "clusters"}}) {
        if (size[1] > 1 || size[2] > 1) {
            return fail(ErrorKind::invalid_argument,
                        "cannot launch {} with Threads: it requires {} of {}, so give a Shape",
                        name, of, size_words(size));
        }
    }
    if (count > max_threads) {
        return over_limit("the number of threads", count, "the limit", max_threads);
    }
    const u64 block = required_block[0] != 0
                          ? required_block[0]
                          : std::min<u64>(usual_block, attributes.max_threads_per_block);
    const u64 cluster = std::max(required_cluster[0], 1U);
    return plan_shape({Grid{divide_up(count, block * cluster) * cluster}, Block{block}});
}

Result<> LoadedKernel::check_required(const Shape& shape) const {
    const auto& [x, y, z] = required_block;
    const Block& block = shape.block;
    if (x != 0 && (block.x != x || block.y != y || block.z != z)) {
        return fail(ErrorKind::invalid_argument,
                    "cannot launch {} with blocks of {} x {} x {}: it requires blocks of {}", name,
                    block.x, block.y, block.z, size_words(required_block));
    }
    const RequiredSize& cluster = required_cluster;
    const Grid& grid = shape.grid;
    if (cluster[0] != 0 &&
        (grid.x % cluster[0] != 0 || grid.y % cluster[1] != 0 || grid.z % cluster[2] != 0)) {
        return fail(
            ErrorKind::invalid_argument,
            "cannot launch {} with a grid of {} x {} x {}: it requires whole clusters of {} "
            "blocks",
            name, grid.x, grid.y, grid.z, size_words(cluster));
    }
    return success();
}

Result<Geometry> LoadedKernel::plan_shape(const Shape& shape) const {
    struct Axis {
        char name;
        u64 grid;
        u64 block;
        u32 max_grid;
        u32 max_block;
    };
    if ((required_block[0] | required_cluster[0]) != 0) [[unlikely]] {
        ACCEL_TRY(check_required(shape));
    }
    const Limits& limits = device_.limits;
    const Grid& grid = shape.grid;
    const Block& block = shape.block;
    u64 threads = 1;
    for (const Axis& axis : {Axis{'x', grid.x, block.x, limits.grid.x, limits.block.x},
                             Axis{'y', grid.y, block.y, limits.grid.y, limits.block.y},
                             Axis{'z', grid.z, block.z, limits.grid.z, limits.block.z}}) {
        if (axis.block == 0) {
            return fail(ErrorKind::invalid_argument,
                        "cannot launch {}: the block's size along {} is 0", name, axis.name);
        }
        if (axis.block > axis.max_block) {
            return over_limit(to_text("the block's size along {}", axis.name), axis.block,
                              "the device's block limit", axis.max_block);
        }
        if (axis.grid > axis.max_grid) {
            return over_limit(to_text("the grid's size along {}", axis.name), axis.grid,
                              "the device's grid limit", axis.max_grid);
        }
        if (axis.grid * axis.block > limits.threads_per_axis) {
            return over_limit(to_text("the number of threads along {}", axis.name),
                              axis.grid * axis.block, "the device's threads_per_axis limit",
                              limits.threads_per_axis);
        }
        if (__builtin_mul_overflow(threads, axis.grid * axis.block, &threads)) {
            threads = max_threads + 1;
        }
    }
    const u64 block_threads = block.x * block.y * block.z;
    if (block_threads > attributes.max_threads_per_block) {
        const bool by_device = block_threads > limits.threads_per_block;
        return over_limit("the number of threads per block", block_threads,
                          by_device ? "the device's threads_per_block limit"
                                    : "this kernel's limit (its launch bound, or its registers)",
                          by_device ? limits.threads_per_block : attributes.max_threads_per_block);
    }
    if (grid.y * grid.z > ~u32{0}) {
        return over_limit("the grid's y times z", grid.y * grid.z, "the limit", ~u32{0});
    }
    if (threads > max_threads) {
        return fail(ErrorKind::invalid_argument,
                    "cannot launch {}: the number of threads is over the limit of 2^56", name);
    }
    if (shape.shared_bytes > attributes.max_dynamic_shared_bytes) {
        return over_limit("the dynamic shared memory", shape.shared_bytes,
                          "the limit that this kernel leaves", attributes.max_dynamic_shared_bytes);
    }
    if (shape.shared_bytes + attributes.static_shared_bytes > default_shared_bytes &&
        !has_large_shared_) {
        ACCEL_TRY(driver_.allow_shared_memory(handle, attributes.max_dynamic_shared_bytes));
        for (const Variant& variant : variants) {
            ACCEL_TRY(
                driver_.allow_shared_memory(variant.handle, attributes.max_dynamic_shared_bytes));
        }
        has_large_shared_ = true;
    }
    return Geometry{narrow(grid), narrow(block), static_cast<u32>(shape.shared_bytes), threads};
}

Result<Geometry> LoadedKernel::plan_cooperative(const Shape& shape) const {
    ACCEL_TRY(require(device_.capabilities.cooperative_launch, "a cooperative launch", device_));
    ACCEL_TRY(const Geometry geometry, plan_shape(shape));
    ACCEL_TRY(const u32 each, occupancy(shape.block, shape.shared_bytes));
    const u64 blocks = shape.grid.x * shape.grid.y * shape.grid.z;
    if (const u64 most = u64{each} * device_.compute_units; blocks > most) {
        return fail(ErrorKind::invalid_argument,
                    "cannot launch {} cooperatively: it has {} blocks, over the limit of {} that "
                    "can run at once ({} on each of {} compute units)",
                    name, blocks, most, each, device_.compute_units);
    }
    return geometry;
}

Result<u32> LoadedKernel::occupancy(Block block, std::size_t shared_bytes) const {
    // An empty grid is made of whole clusters of any size.
    ACCEL_TRY(const auto geometry, plan_shape({Grid{0, 0, 0}, block, shared_bytes}));
    const u32 threads = geometry.block.x * geometry.block.y * geometry.block.z;
    ACCEL_TRY(u32 blocks, driver_.blocks_per_compute_unit(handle, threads, shared_bytes));
    // Blocks that wait for each other rely on this number. Those of a variant with a factor never
    // do.
    for (const Variant& variant : variants) {
        if (variant.manifest.factor == 1 && threads <= variant.facts.max_threads_per_block) {
            ACCEL_TRY(const u32 its,
                      driver_.blocks_per_compute_unit(variant.handle, threads, shared_bytes));
            blocks = std::min(blocks, its);
        }
    }
    return blocks;
}

} // namespace accel::detail
