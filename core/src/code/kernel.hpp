// A kernel that is ready to launch, and the checking of a launch's size against it.
#pragma once

#include "code/image/image.hpp"
#include "code/variants.hpp"
#include "memory/allocation.hpp"

#include <accel/launch.hpp>

namespace accel::detail {

/// With uses_text and uses_heap, these say which services a piece of work can reach. Every kernel
/// that accel built can report a fault.
inline constexpr u32 uses_calls = 4;
inline constexpr u32 uses_faults = 8;

/// Where one of a kernel's parameters lies in a launch's arguments.
struct ParameterSource {
    std::size_t argument;
    std::size_t offset;
    std::size_t size;
};

/// A kernel of accel's own or of another compiler. Once it is described, any thread may use it.
class LoadedKernel {
public:
    LoadedKernel(KernelDriver& driver, const DeviceInfo& device)
        : driver_(driver), device_(device) {}

    /// Fills in the attributes. `bound` is the kernel's launch bound, or 0.
    Result<> describe(std::string image, u32 bound);
    /// After describe(), and with the fastest first. The manifest has to outlive the kernel.
    Result<> add_variant(const VariantManifest& manifest, FunctionHandle function,
                         const VariantSettings& settings);

    Result<Geometry> plan(const LaunchSize& size) const {
        return !size.is_explicit     ? plan_threads(size.threads)
               : size.is_cooperative ? plan_cooperative(size.shape)
                                     : plan_shape(size.shape);
    }
    /// For a launch that is not empty. `arguments` is the Pack of one of accel's own kernels.
    [[nodiscard]] Form form_for(const Geometry& geometry, const void* arguments,
                                bool reaches_host) const {
        const Variant* variant = variants.choose(name, geometry, arguments, reaches_host);
        return variant != nullptr ? variant->form(geometry.grid)
                                  : Form{handle, geometry.grid, 0, may_start_early};
    }
    /// It holds whichever form a launch takes.
    Result<u32> occupancy(Block block, std::size_t shared_bytes) const;
    /// Accel's own kernels take a LaunchHeader after their parameters.
    [[nodiscard]] bool is_foreign() const { return uses == 0; }

    std::string name;
    FunctionHandle handle = nullptr;
    Variants variants;
    std::vector<ParameterSource> parameters;
    std::span<const CapturedAddress> captured_addresses;
    KernelAttributes attributes;
    /// What a foreign kernel demands of every launch, as in ImageKernel.
    RequiredSize required_block = {};
    RequiredSize required_cluster = {};
    /// The uses_* flags.
    u32 uses = 0;
    bool may_start_early = false;
    /// For LaunchHeader::kernel.
    u32 number = 0;
    /// What keeps its code loaded, and orders it with the host's uses of its globals. Embedded code
    /// lasts as long as the device, and has one only if it has such globals.
    std::shared_ptr<Allocation> module;

private:
    Result<Geometry> plan_threads(u64 count) const;
    Result<Geometry> plan_required(u64 count) const;
    Result<Geometry> plan_shape(const Shape& shape) const;
    Result<Geometry> plan_cooperative(const Shape& shape) const;
    Result<> check_required(const Shape& shape) const;
    Error over_limit(std::string_view what, u64 value, std::string_view limit, u64 most) const;

    KernelDriver& driver_;
    const DeviceInfo& device_;
    mutable std::atomic<bool> has_large_shared_ = false;
};

} // namespace accel::detail
