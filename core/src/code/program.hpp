// Choosing among images, and handing one to the driver.
#pragma once

#include "code/image/image.hpp"
#include "hal/platform.hpp"
#include "memory/pool.hpp"

namespace accel::detail {

/// The parts of a device that its code needs.
struct DeviceCode {
    const DeviceInfo& info;
    const DeviceTraits& traits;
    Version driver_version;
    Gate& gate;
    Pool& pool;
    KernelDriver& kernels;
    /// Null if the device runs the code that the host's compiler built.
    ModuleDriver* modules;
};

struct Candidate {
    ImageFormat format;
    std::string_view target;
};

/// The positions of those that the device can run, best first. With none, the error names the
/// device's architecture, what `source` holds, and then gives `advice`.
Result<std::vector<std::size_t>> rank_images(const DeviceInfo& device,
                                             std::span<const Candidate> candidates,
                                             std::string_view source, std::string_view advice);
Result<std::vector<std::size_t>>
rank_images(const DeviceInfo& device, const std::vector<Image>& images, std::string_view source);

/// An image in the driver, whether it was embedded or came from elsewhere. Its work must have ended
/// before it is destroyed.
class Program {
public:
    /// Loads the first of `ranked` that the driver takes: an older driver refuses a newer
    /// toolkit's cubin, but may compile the PTX beside it.
    static Result<std::unique_ptr<Program>>
    load_first(const DeviceCode& device, std::span<const std::size_t> ranked,
               FunctionRef<Result<Image>(std::size_t)> image_at, const CompilerOptions& options);

    Program(const DeviceCode& device, Image code, std::size_t position)
        : image(std::move(code)), chosen(position), device_(device) {}
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    /// Each takes an element of the image's own list.
    [[nodiscard]] Result<FunctionHandle> function(const ImageKernel& kernel) const;
    [[nodiscard]] Result<Region> global(const ImageGlobal& global) const;
    /// "sm_90 cubin".
    [[nodiscard]] std::string description() const { return describe(image.format, image.target); }

    const Image image;
    /// Which candidate it was.
    const std::size_t chosen;

private:
    Result<> load(const CompilerOptions& options);

    const DeviceCode& device_;
    ModuleHandle handle_ = nullptr;
    /// One for each of the image's kernels.
    std::vector<Result<FunctionHandle>> functions_;
};

} // namespace accel::detail
