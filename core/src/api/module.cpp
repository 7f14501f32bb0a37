// Loading, linking and launching code that is not known when the program is built.
#include "api/handles.hpp"
#include "code/foreign.hpp"
#include "code/listed.hpp"

#include <accel/detail/listing.hpp>

namespace accel {
namespace detail {

struct ModuleState {
    DeviceState& device;
    std::unique_ptr<ModuleCode> code;
};

struct KernelState {
    DeviceState& device;
    std::shared_ptr<const LoadedKernel> kernel;
};

struct LinkerState {
    std::vector<std::shared_ptr<const LinkableImage>> images;
};

namespace {

Result<Module> module_from(DeviceState& device, Result<std::unique_ptr<ModuleCode>> loaded) {
    ACCEL_TRY(auto code, std::move(loaded));
    return Access::make<Module>(
        std::make_shared<ModuleState>(ModuleState{device, std::move(code)}));
}

Result<Module> load_module(DeviceState& device, std::span<const std::byte> bytes,
                           std::string_view source, JitOptions options) {
    return module_from(device,
                       ForeignProgram::load(device.code, device.memory, bytes, source, options));
}

} // namespace

Result<Module> module_of(const Device& device, const KernelFile& file) {
    return call(device, [&](DeviceState& state) {
        return module_from(state, load_listed(file, state.kernels, Access::state(device)));
    });
}

Result<> launch(const Stream* stream, const KernelState* kernel, const LaunchSize& size,
                const void* const* arguments, Bindings& bindings) {
    return call(kernel, "Kernel", [&](const KernelState& state) -> Result<> {
        StreamState* const on = stream != nullptr ? Access::state(*stream).get() : nullptr;
        if (stream != nullptr && on == nullptr) {
            return moved_from("Stream");
        }
        if (on != nullptr && &on->device != &state.device) {
            return fail(ErrorKind::invalid_argument, "cannot launch {} on a stream of {}",
                        state.kernel->name, on->device.info.id);
        }
        const auto find = [&]() -> Result<const LoadedKernel*> { return state.kernel.get(); };
        return launch_on(state.device, on, find, size, {arguments, bindings});
    });
}

KernelAttributes attributes(const KernelState* kernel) {
    return kernel != nullptr ? kernel->kernel->attributes : KernelAttributes{};
}

Result<u32> occupancy(const KernelState* kernel, Block block, std::size_t shared_bytes) {
    return call(kernel, "Kernel", [&](const KernelState& state) {
        return state.kernel->occupancy(block, shared_bytes);
    });
}

} // namespace detail

using namespace detail;

Result<Module> Module::load_file(const Device& device, const std::string& path,
                                 JitOptions options) {
    return call(device, [&](DeviceState& state) -> Result<Module> {
        ACCEL_TRY(const auto bytes, read_image_file(path));
        return load_module(state, bytes, path, options);
    });
}

Result<Module> Module::load(const Device& device, std::span<const std::byte> image,
                            JitOptions options) {
    return call(device, [&](DeviceState& state) {
        return load_module(state, image, "the image", options);
    });
}

Result<Module> Module::load(const Device& device, std::string_view image, JitOptions options) {
    return load(device, std::as_bytes(std::span(image)), options);
}

Result<Module> Module::load(const Device& device, Prebuilt image, JitOptions options) {
    const EmbeddedImage& embedded = image.file->images[0];
    return call(device, [&](DeviceState& state) {
        return load_module(state, {embedded.begin, embedded.end}, image.file->name, options);
    });
}

std::string Module::image() const { return state_ ? state_->code->description() : ""; }

std::span<const std::string> Module::symbols() const {
    return state_ ? state_->code->symbols() : std::span<const std::string>();
}

Result<std::shared_ptr<KernelState>>
Module::find_kernel(std::string_view name, std::span<const Parameter> parameters) const {
    return call(
        state_.get(), "Module", [&](ModuleState& module) -> Result<std::shared_ptr<KernelState>> {
            ACCEL_TRY(auto kernel, module.code->kernel(name, parameters));
            return std::make_shared<KernelState>(KernelState{module.device, std::move(kernel)});
        });
}

Result<OwnedBytes> Module::find_global(std::string_view name, std::size_t element_size) const {
    return call(state_.get(), "Module", [&](ModuleState& module) -> Result<OwnedBytes> {
        ACCEL_TRY(OwnedBytes bytes, module.code->global(name));
        if (bytes.size % element_size != 0) {
            return fail(ErrorKind::invalid_argument,
                        "the global {} has {} bytes, which elements of {} bytes do not fill", name,
                        bytes.size, element_size);
        }
        return bytes;
    });
}

Result<> Linker::add_file(const std::string& path) {
    ACCEL_TRY(const auto bytes, call(device_, [&](DeviceState&) { return read_image_file(path); }));
    return add(bytes, path);
}

Result<> Linker::add(std::span<const std::byte> image, std::string name) {
    return call(device_, [&](DeviceState& device) -> Result<> {
        ACCEL_TRY(auto chosen, LinkableImage::choose(device.info, image, name));
        auto next = std::make_shared<LinkerState>(state_ ? *state_ : LinkerState{});
        for (LinkableImage& unit : chosen) {
            next->images.push_back(std::make_shared<const LinkableImage>(std::move(unit)));
        }
        state_ = std::move(next);
        return success();
    });
}

Result<> Linker::add(std::string_view image, std::string name) {
    return add(std::as_bytes(std::span(image)), std::move(name));
}

Result<Module> Linker::link() const {
    return call(device_, [&](DeviceState& device) -> Result<Module> {
        const LinkerState inputs = state_ ? *state_ : LinkerState{};
        ACCEL_TRY(const auto cubin, detail::link(device.code, inputs.images, options_));
        return load_module(device, cubin, "the linked code", options_);
    });
}

} // namespace accel
