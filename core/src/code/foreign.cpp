#include "code/foreign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace accel::detail {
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

template <class Symbol>
Result<const Symbol*> find_named(const std::vector<Symbol>& symbols, std::string_view name,
                                 std::string_view noun) {
    std::vector<std::string_view> names;
    names.reserve(symbols.size());
    for (const Symbol& symbol : symbols) {
        names.push_back(symbol.symbol);
    }
    ACCEL_TRY(const auto position, find_symbol(names, name, noun));
    return &symbols[position];
}

Result<std::vector<ParameterSource>> match_signature(std::span<const Parameter> declared,
                                                     const ImageKernel& kernel) {
    const std::vector<u32>& actual = kernel.parameters;
    std::vector<ParameterSource> sources;
    for (std::size_t i = 0; i < declared.size(); ++i) {
        const std::size_t at = sources.size();
        if (declared[i].is_slice && !(at < actual.size() && actual[at] == declared[i].size)) {
            sources.push_back({i, 0, 8});
            sources.push_back({i, 8, 8});
        } else {
            sources.push_back({i, 0, declared[i].size});
        }
    }
    std::vector<u32> sizes;
    sizes.reserve(sources.size());
    for (const ParameterSource& source : sources) {
        sizes.push_back(static_cast<u32>(source.size));
    }
    if (sizes == actual) {
        return sources;
    }
    const auto position = std::ranges::mismatch(sizes, actual).in1 - sizes.begin();
    return fail(ErrorKind::invalid_argument,
                "the signature of {} does not match the image from parameter {} on: the kernel "
                "takes {} parameters of [{}] bytes, and the signature gives {} of [{}]",
                plain_name(kernel.symbol), position + 1, actual.size(), fmt::join(actual, ", "),
                sizes.size(), fmt::join(sizes, ", "));
}

} // namespace

Result<ForeignProgram> ForeignProgram::load(const DeviceCode& code, const DeviceMemory& memory,
                                            std::span<const std::byte> bytes,
                                            std::string_view source, JitOptions jit) {
    ACCEL_TRY(require(code.info.capabilities.foreign_modules, "loading GPU code", code.info));
    ACCEL_TRY(const auto options, compiler_options(jit));
    ACCEL_TRY(auto images, parse(bytes, source));
    ACCEL_TRY(const auto ranked, rank_images(code.info, images, source));
    const auto image_at = [&](std::size_t at) -> Result<Image> {
        // Once it has loaded PTX, a driver may link and load such code without a word.
        if (!images[at].imports.empty()) {
            return fail(ErrorKind::invalid_image,
                        "{} calls {}, which it does not define: give a Linker the code that does",
                        source, plain_name(images[at].imports.front()));
        }
        return std::move(images[at]);
    };
    ACCEL_TRY(std::shared_ptr<Program> program,
              Program::load_first(code, ranked, image_at, options));

    ForeignProgram loaded;
    loaded.program_ = program.get();
    for (const ImageKernel& kernel : program->image.kernels) {
        loaded.symbols_.push_back(kernel.symbol);
    }
    auto allocation = std::make_unique<Allocation>(
        memory, MemoryKind::device, [owned = std::move(program)]() mutable -> Result<> {
            owned.reset();
            return success();
        });
    allocation->is_module = true;
    loaded.allocation_ = memory.gate.share(std::move(allocation));
    return loaded;
}

Result<> ForeignProgram::bind(std::string_view name, std::span<const Parameter> declared,
                              LoadedKernel& kernel) const {
    ACCEL_TRY(const auto* entry, find_named(program_->image.kernels, name, "kernel"));
    kernel.name = plain_name(entry->symbol);
    kernel.module = allocation_;
    ACCEL_TRY(kernel.parameters, match_signature(declared, *entry));
    ACCEL_TRY(kernel.handle, program_->function(*entry));
    return kernel.describe(description(), 0);
}

Result<OwnedBytes> ForeignProgram::global(std::string_view name, std::size_t element_size) const {
    ACCEL_TRY(const auto* variable, find_named(program_->image.globals, name, "global"));
    ACCEL_TRY(const auto region, program_->global(*variable));
    if (region.bytes % element_size != 0) {
        return fail(ErrorKind::invalid_argument,
                    "the global {} has {} bytes, which elements of {} bytes do not fill", name,
                    region.bytes, element_size);
    }
    return OwnedBytes{allocation_, region.address, region.bytes};
}

Result<LinkableImage> LinkableImage::choose(const DeviceInfo& device,
                                            std::span<const std::byte> bytes, std::string name) {
    ACCEL_TRY(require(device.capabilities.linker, "linking", device));
    ACCEL_TRY(auto images, parse(bytes, name));
    ACCEL_TRY(const auto ranked, rank_images(device, images, name));
    return LinkableImage{std::move(name), std::move(images[ranked.front()])};
}

Result<std::vector<std::byte>> link(const DeviceCode& device,
                                    std::span<const std::shared_ptr<const LinkableImage>> images,
                                    JitOptions jit) {
    ACCEL_TRY(require(device.info.capabilities.linker, "linking", device.info));
    ACCEL_TRY(const auto options, compiler_options(jit));
    if (images.empty()) {
        return fail(ErrorKind::invalid_argument, "there is nothing to link: add an input first");
    }
    std::vector<LinkerInput> inputs;
    inputs.reserve(images.size());
    for (const auto& input : images) {
        inputs.push_back(
            {input->name, input->image.bytes, input->image.format == ImageFormat::ptx});
    }
    return device.pool.retrying([&] { return device.modules->link(inputs, options); });
}

} // namespace accel::detail
