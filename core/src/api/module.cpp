// Loading, linking and launching code that other compilers built.
#include "api/handles.hpp"
#include "code/foreign.hpp"

namespace accel {
namespace detail {

// The program's allocation keeps the device open for each of these two.

struct ModuleState {
    DeviceState& device;
    ForeignProgram program;
};

struct KernelState {
    DeviceState& device;
    LoadedKernel kernel{device.code.kernels, device.info};
};

struct LinkerState {
    std::vector<std::shared_ptr<const LinkableImage>> images;
};

namespace {

Result<Module> load_module(DeviceState& device, std::span<const std::byte> bytes,
                           std::string_view source, JitOptions options) {
    ACCEL_TRY(auto program,
              ForeignProgram::load(device.code, device.memory, bytes, source, options));
    return Access::make<Module>(
        std::make_shared<ModuleState>(ModuleState{device, std::move(program)}));
}

} // namespace

Result<> launch(const Stream* stream, const KernelState* kernel, const LaunchSize& size,
                const void* const* arguments, Bindings& bindings) {
    return call(kernel, "Kernel", [&](const KernelState& state) -> Result<> {
        StreamState* const on = stream != nullptr ? Access::state(*stream).get() : nullptr;
        if (stream != nullptr && on == nullptr) {
            return moved_from("Stream");
        }
        if (on != nullptr && &on->device != &state.device) {
            return fail(ErrorKind::invalid_argument, "cannot launch {} on a stream of {}",
                        state.kernel.name, on->device.info.id);
        }
        const auto find = [&]() -> Result<const LoadedKernel*> { return &state.kernel; };
        return launch_on(state.device, on, find, size, {arguments, bindings});
    });
}

KernelAttributes attributes(const KernelState* kernel) {
    return kernel != nullptr ? kernel->kernel.attributes : KernelAttributes{};
}

Result<u32> occupancy(const KernelState* kernel, Block block, std::size_t shared_bytes) {
    return call(kernel, "Kernel", [&](const KernelState& state) {
        return state.kernel.occupancy(block, shared_bytes);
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

std::string Module::image() const { return state_ ? state_->program.description() : ""; }

std::span<const std::string> Module::symbols() const {
    return state_ ? state_->program.symbols() : std::span<const std::string>();
}

Result<std::shared_ptr<KernelState>>
Module::find_kernel(std::string_view name, std::span<const Parameter> parameters) const {
    return call(state_.get(), "Module",
                [&](ModuleState& module) -> Result<std::shared_ptr<KernelState>> {
                    std::shared_ptr<KernelState> state(new KernelState{module.device});
                    ACCEL_TRY(module.program.bind(name, parameters, state->kernel));
                    return state;
                });
}

Result<OwnedBytes> Module::find_global(std::string_view name, std::size_t element_size) const {
    return call(state_.get(), "Module",
                [&](ModuleState& module) { return module.program.global(name, element_size); });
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
