// Loading and linking code that other compilers built.
#include "foreign_kernel.hpp"

namespace accel {

using namespace detail;

namespace {

Result<CompilerOptions> compiler_options(JitOptions options) {
    if (options.optimization < 0 || options.optimization > 4 || options.max_registers < 0) {
        return fail(ErrorKind::invalid_argument,
                    "JitOptions has optimization {} and max_registers {}: the first is 0 to 4, and "
                    "the second is not negative",
                    options.optimization, options.max_registers);
    }
    return CompilerOptions{options.optimization, options.max_registers, options.line_info};
}

Result<std::vector<Image>> parse(std::span<const std::byte> bytes, std::string_view source) {
    auto images = parse_images(bytes);
    if (!images) {
        return prefixed(source, images.error());
    }
    return images;
}

Result<Module> load_module(DeviceState& device, std::span<const std::byte> bytes,
                           std::string_view source, JitOptions jit) {
    ACCEL_TRY(device.require(device.info().capabilities.foreign_modules, "loading GPU code"));
    ACCEL_TRY(const auto options, compiler_options(jit));
    ACCEL_TRY(auto images, parse(bytes, source));
    ACCEL_TRY(const auto ranked, rank_images(device.info(), images, source));
    const auto image_at = [&](std::size_t at) -> Result<Image> {
        // Once it has loaded PTX, a driver may link and load such code without a word.
        if (!images[at].imports.empty()) {
            return fail(ErrorKind::invalid_image,
                        "{} calls {}, which it does not define: give a Linker the code that does",
                        source, plain_name(images[at].imports.front()));
        }
        return std::move(images[at]);
    };
    ACCEL_TRY(std::shared_ptr<LoadedImage> loaded,
              LoadedImage::load_first(device, ranked, image_at, options));

    auto state = std::make_shared<ModuleState>();
    state->loaded = loaded.get();
    auto allocation = std::make_unique<Allocation>(
        device, MemoryKind::device, [owned = std::move(loaded)]() mutable -> Result<> {
            owned.reset();
            return success();
        });
    allocation->is_module = true;
    state->allocation = device.share(std::move(allocation));
    return Access::make<Module>(std::move(state));
}

template <class Symbol>
Result<const Symbol*> find(const std::vector<Symbol>& symbols, std::string_view name,
                           std::string_view noun) {
    std::vector<std::string_view> names;
    names.reserve(symbols.size());
    for (const Symbol& symbol : symbols) {
        names.push_back(symbol.symbol);
    }
    ACCEL_TRY(const auto position, find_symbol(names, name, noun));
    return &symbols[position];
}

} // namespace

Result<Module> Module::load_file(const Device& device, const std::string& path,
                                 JitOptions options) {
    return state_of(device).call([&]() -> Result<Module> {
        ACCEL_TRY(const auto bytes, read_image_file(path));
        return load_module(state_of(device), bytes, path, options);
    });
}

Result<Module> Module::load(const Device& device, std::span<const std::byte> image,
                            JitOptions options) {
    return state_of(device).call(
        [&] { return load_module(state_of(device), image, "the image", options); });
}

Result<Module> Module::load(const Device& device, std::string_view image, JitOptions options) {
    return load(device, std::as_bytes(std::span(image)), options);
}

Result<Module> Module::load(const Device& device, Prebuilt image, JitOptions options) {
    const EmbeddedImage& embedded = image.file->images[0];
    return state_of(device).call([&] {
        return load_module(state_of(device), {embedded.begin, embedded.end}, image.file->name,
                           options);
    });
}

std::string Module::image() const {
    return describe(state_->loaded->image.format, state_->loaded->image.target);
}

std::vector<std::string> Module::kernels() const {
    std::vector<std::string> symbols;
    symbols.reserve(state_->loaded->image.kernels.size());
    for (const ImageKernel& kernel : state_->loaded->image.kernels) {
        symbols.push_back(kernel.symbol);
    }
    return symbols;
}

Result<std::shared_ptr<ForeignKernel>>
Module::find_kernel(std::string_view name, const std::vector<Parameter>& parameters) const {
    DeviceState& device = state_->allocation->device();
    return device.call([&]() -> Result<std::shared_ptr<ForeignKernel>> {
        ACCEL_TRY(const auto* entry, find(state_->loaded->image.kernels, name, "kernel"));
        auto kernel = std::make_shared<ForeignKernel>();
        kernel->module = state_->allocation;
        ACCEL_TRY(kernel->sources, match_signature(parameters, *entry));
        FunctionState& function = kernel->function;
        function.device = &device;
        function.name = plain_name(entry->symbol);
        ACCEL_TRY(function.handle,
                  device.driver().function(state_->loaded->handle, entry->symbol.c_str()));
        ACCEL_TRY(function.describe(image(), 0));
        return kernel;
    });
}

Result<OwnedBytes> Module::find_global(std::string_view name, std::size_t element_size) const {
    DeviceState& device = state_->allocation->device();
    return device.call([&]() -> Result<OwnedBytes> {
        ACCEL_TRY(const auto* global, find(state_->loaded->image.globals, name, "global"));
        ACCEL_TRY(const auto region,
                  device.driver().global(state_->loaded->handle, global->symbol.c_str()));
        if (region.bytes % element_size != 0) {
            return fail(ErrorKind::invalid_argument,
                        "the global {} has {} bytes, which elements of {} bytes do not fill", name,
                        region.bytes, element_size);
        }
        return OwnedBytes{state_->allocation, region.address, region.bytes};
    });
}

Result<> Linker::add_file(const std::string& path) {
    ACCEL_TRY(const auto bytes, state_of(device_).call([&] { return read_image_file(path); }));
    return add(bytes, path);
}

Result<> Linker::add(std::span<const std::byte> image, std::string name) {
    DeviceState& device = state_of(device_);
    return device.call([&]() -> Result<> {
        ACCEL_TRY(device.require(device.info().capabilities.linker, "linking"));
        ACCEL_TRY(auto images, parse(image, name));
        ACCEL_TRY(const auto ranked, rank_images(device.info(), images, name));
        Image& best = images[ranked.front()];
        inputs_.push_back(
            {std::move(name), std::move(best.bytes), best.format == ImageFormat::ptx});
        return success();
    });
}

Result<> Linker::add(std::string_view image, std::string name) {
    return add(std::as_bytes(std::span(image)), std::move(name));
}

Result<Module> Linker::link() const {
    DeviceState& device = state_of(device_);
    return device.call([&]() -> Result<Module> {
        ACCEL_TRY(device.require(device.info().capabilities.linker, "linking"));
        ACCEL_TRY(const auto options, compiler_options(options_));
        if (inputs_.empty()) {
            return fail(ErrorKind::invalid_argument,
                        "there is nothing to link: add an input first");
        }
        std::vector<LinkerInput> inputs;
        inputs.reserve(inputs_.size());
        for (const Input& input : inputs_) {
            inputs.push_back({input.name, input.bytes, input.is_ptx});
        }
        ACCEL_TRY(const auto cubin, device.driver().link(inputs, options));
        return load_module(device, cubin, "the linked code", options_);
    });
}

} // namespace accel
