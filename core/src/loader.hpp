// Choosing among images, and handing one to the driver.
#pragma once

#include "device_state.hpp"
#include "image/image.hpp"

namespace accel::detail {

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

/// An image in the driver. Its work must have ended before it is destroyed.
class LoadedImage {
public:
    /// Loads the first of `ranked` that the driver takes: an older driver refuses a newer
    /// toolkit's cubin, but may compile the PTX beside it.
    static Result<std::unique_ptr<LoadedImage>>
    load_first(DeviceState& device, std::span<const std::size_t> ranked,
               const std::function<Result<Image>(std::size_t)>& image_at,
               const CompilerOptions& options);

    LoadedImage(DeviceState& device, Image code, std::size_t position)
        : image(std::move(code)), chosen(position), device_(device) {}
    LoadedImage(const LoadedImage&) = delete;
    LoadedImage& operator=(const LoadedImage&) = delete;
    ~LoadedImage();

    const Image image;
    /// Which candidate it was.
    const std::size_t chosen;
    ModuleHandle handle = nullptr;

private:
    DeviceState& device_;
};

} // namespace accel::detail
