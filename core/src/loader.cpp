#include "loader.hpp"

namespace accel::detail {
namespace {

Error refusal(const DeviceState& device, const Image& image, const Error& error) {
    const Version driver = device.platform().version();
    std::string version;
    if (image.format == ImageFormat::ptx) {
        version = to_text(" of version {}.{}", image.version / 10, image.version % 10);
    } else if (image.format == ImageFormat::code_object) {
        version = to_text(" of version {} (ACCEL_HIP_CODE_OBJECT sets that of accel's kernels)",
                          image.version);
    }
    return prefixed(to_text("driver {}.{} refused the {}{}", driver.major, driver.minor,
                            describe(image.format, image.target), version),
                    error);
}

} // namespace

Result<std::vector<std::size_t>> rank_images(const DeviceInfo& device,
                                             std::span<const Candidate> candidates,
                                             std::string_view source, std::string_view advice) {
    const auto score = [&](std::size_t at) {
        return fit(candidates[at].format, candidates[at].target, device.backend,
                   device.architecture);
    };
    std::vector<std::size_t> ranked;
    std::string held;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
        if (score(at) > 0) {
            ranked.push_back(at);
        }
        held += (at == 0 ? "" : ", ") + describe(candidates[at].format, candidates[at].target);
    }
    if (ranked.empty()) {
        return fail(ErrorKind::invalid_image, "{} has no code for {} ({}): it holds {}. {}", source,
                    device.architecture, device.name, held.empty() ? "no GPU code" : held, advice);
    }
    std::ranges::sort(ranked, {}, [&](std::size_t at) { return std::pair(-score(at), at); });
    return ranked;
}

Result<std::vector<std::size_t>>
rank_images(const DeviceInfo& device, const std::vector<Image>& images, std::string_view source) {
    std::vector<Candidate> candidates;
    candidates.reserve(images.size());
    for (const Image& image : images) {
        candidates.push_back({image.format, image.target});
    }
    return rank_images(device, candidates, source, "Compile it for this architecture");
}

Result<std::unique_ptr<LoadedImage>>
LoadedImage::load_first(DeviceState& device, std::span<const std::size_t> ranked,
                        const std::function<Result<Image>(std::size_t)>& image_at,
                        const CompilerOptions& options) {
    FirstError first;
    for (const std::size_t position : ranked) {
        ACCEL_TRY(auto image, image_at(position));
        auto loaded = std::make_unique<LoadedImage>(device, std::move(image), position);
        const auto handle = device.driver().load(loaded->image.bytes, options);
        if (handle) {
            loaded->handle = handle.value();
            return loaded;
        }
        if (handle.error().kind() != ErrorKind::invalid_image) {
            return handle.error();
        }
        first.note(refusal(device, loaded->image, handle.error()));
    }
    return first.result().error();
}

LoadedImage::~LoadedImage() {
    if (handle != nullptr) {
        device_.defer(device_.driver().destroy(handle));
    }
}

} // namespace accel::detail
