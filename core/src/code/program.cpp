#include "code/program.hpp"

namespace accel::detail {
namespace {

Error refusal(const DeviceCode& device, const Image& image, const Error& error) {
    const Version driver = device.driver_version;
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
        return fit(candidates[at].format, candidates[at].target, device.architecture);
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

Result<std::unique_ptr<Program>>
Program::load_first(const DeviceCode& device, std::span<const std::size_t> ranked,
                    FunctionRef<Result<Image>(std::size_t)> image_at,
                    const CompilerOptions& options) {
    FirstError first;
    for (const std::size_t position : ranked) {
        ACCEL_TRY(auto image, image_at(position));
        auto program = std::make_unique<Program>(device, std::move(image), position);
        const Result<> loaded = device.pool.retrying([&] { return program->load(options); });
        if (loaded) {
            return program;
        }
        if (loaded.error().kind() != ErrorKind::invalid_image) {
            return loaded.error();
        }
        first.note(refusal(device, program->image, loaded.error()));
    }
    return first.result().error();
}

Result<> Program::load(const CompilerOptions& options) {
    ModuleDriver& driver = *device_.modules;
    // An attempt that lacked memory may have left the module half loaded.
    if (handle_ != nullptr) {
        functions_.clear();
        ACCEL_TRY(driver.unload(std::exchange(handle_, nullptr)));
    }
    ACCEL_TRY(handle_, driver.load(image.bytes, options));
    // All of them now: a driver that loads one later waits for whatever kernels are running then.
    for (const ImageKernel& kernel : image.kernels) {
        auto function = driver.function(handle_, kernel.symbol.c_str());
        // A fault of one kernel matters only to whoever asks for that kernel.
        if (!function && function.error().kind() != ErrorKind::invalid_image &&
            function.error().kind() != ErrorKind::invalid_argument) {
            return function.error();
        }
        functions_.push_back(std::move(function));
    }
    return success();
}

Program::~Program() {
    if (handle_ != nullptr) {
        device_.gate.defer(device_.modules->unload(handle_));
    }
}

Result<FunctionHandle> Program::function(const ImageKernel& kernel) const {
    return functions_.at(static_cast<std::size_t>(&kernel - image.kernels.data()));
}

Result<Region> Program::global(const ImageGlobal& global) const {
    return device_.pool.retrying(
        [&] { return device_.modules->global(handle_, global.symbol.c_str()); });
}

} // namespace accel::detail
