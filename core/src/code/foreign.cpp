#include "code/foreign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <numeric>
#include <set>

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

/// The driver refuses to optimise PTX that was built for a debugger.
CompilerOptions suited_to(const Image& image, CompilerOptions options) {
    options.optimization = image.debug ? 0 : options.optimization;
    return options;
}

/// For each translation unit that has code for the device, that code, best first.
Result<std::vector<std::vector<Image>>>
units_for(const DeviceInfo& device, std::span<const std::byte> bytes, std::string_view source) {
    auto parsed = parse_images(bytes, device.architecture);
    if (!parsed) {
        return prefixed(source, parsed.error());
    }
    std::vector<Image>& images = parsed.value();
    std::vector<Candidate> held;
    std::set<std::string> seen;
    for (const Image& image : images) {
        if (seen.insert(describe(image.format, image.target)).second) {
            held.push_back({image.format, image.target});
        }
    }
    ACCEL_TRY(rank_images(device, held, source, "Compile it for this architecture"));

    std::multimap<std::pair<std::size_t, int>, Image*> ranked;
    for (Image& image : images) {
        if (const int score = fit(image.format, image.target, device.architecture); score > 0) {
            ranked.emplace(std::pair(image.unit, -score), &image);
        }
    }
    std::vector<std::vector<Image>> units;
    for (const auto& [rank, image] : ranked) {
        if (units.empty() || units.back().front().unit != image->unit) {
            units.emplace_back();
        }
        units.back().push_back(std::move(*image));
    }
    return units;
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

/// One translation unit of a ForeignProgram.
class ForeignUnit {
public:
    /// `images` can all run on the device, and the best is first.
    ForeignUnit(const DeviceCode& code, std::vector<Image> images, std::string_view source,
                const CompilerOptions& options)
        : number(images.front().unit), code_(code), images_(std::move(images)), source_(source),
          options_(options) {
        for (const Image& image : images_) {
            options_ = suited_to(image, options_);
        }
    }

    /// After a failure, the next call tries again.
    Result<const Program*> load() {
        const std::lock_guard lock(mutex_);
        if (!program_) {
            std::vector<std::size_t> ranked(images_.size());
            std::iota(ranked.begin(), ranked.end(), 0);
            const auto image_at = [this](std::size_t at) { return whole_image(at); };
            ACCEL_TRY(program_, Program::load_first(code_, ranked, image_at, options_));
            images_.clear();
        }
        return program_.get();
    }

    /// The one that is loaded, or else the best. Call it before other threads have the unit.
    [[nodiscard]] const Image& image() const {
        return program_ ? program_->image : images_.front();
    }

    const std::size_t number;

private:
    [[nodiscard]] Result<Image> whole_image(std::size_t at) const {
        // Once it has loaded PTX, a driver may link and load such code without a word.
        if (!images_[at].imports.empty()) {
            return fail(ErrorKind::invalid_image,
                        "{} calls {}, which it does not define: give a Linker the code that does",
                        source_, plain_name(images_[at].imports.front()));
        }
        return images_[at];
    }

    const DeviceCode& code_;
    std::vector<Image> images_;
    std::string source_;
    CompilerOptions options_;
    std::mutex mutex_;
    std::unique_ptr<Program> program_;
};

void ForeignProgram::Index::add(const std::string& symbol, ForeignUnit& unit) {
    symbols.push_back(symbol);
    homes.emplace_back(&unit, symbol.size());
}

// Static kernels of two files can differ under one symbol, and each unit has its own variables.
void ForeignProgram::Index::number_repeats() {
    std::map<std::string, std::size_t> counts;
    for (const std::string& symbol : symbols) {
        ++counts[symbol];
    }
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        if (counts[symbols[i]] > 1) {
            symbols[i] += to_text("@{}", homes[i].first->number);
        }
    }
}

template <class Symbol>
Result<std::pair<const Program*, const Symbol*>>
ForeignProgram::Index::find(std::string_view name, std::string_view noun,
                            std::vector<Symbol> Image::* list) const {
    const std::vector<std::string_view> names(symbols.begin(), symbols.end());
    ACCEL_TRY(const auto position, find_symbol(names, name, noun));
    const auto [unit, length] = homes[position];
    ACCEL_TRY(const Program* program, unit->load());

    // The driver may have refused the image that the symbol was seen in, and taken another.
    const std::vector<Symbol>& loaded = program->image.*list;
    const auto found =
        std::ranges::find(loaded, names[position].substr(0, length), &Symbol::symbol);
    if (found == loaded.end()) {
        return fail(ErrorKind::invalid_image,
                    "the {} {} is missing from the {} that the driver took", noun, name,
                    program->description());
    }
    return std::pair(program, &*found);
}

Result<std::unique_ptr<ModuleCode>> ForeignProgram::load(const DeviceCode& code,
                                                         const DeviceMemory& memory,
                                                         std::span<const std::byte> bytes,
                                                         std::string_view source, JitOptions jit) {
    ACCEL_TRY(require(code.info.capabilities.foreign_modules, "loading GPU code", code.info));
    ACCEL_TRY(const auto options, compiler_options(jit));
    ACCEL_TRY(auto fitting, units_for(code.info, bytes, source));

    ForeignProgram loaded(code);
    std::vector<std::shared_ptr<ForeignUnit>> units;
    std::set<std::string> descriptions;
    for (std::vector<Image>& images : fitting) {
        ForeignUnit& unit = *units.emplace_back(
            std::make_shared<ForeignUnit>(code, std::move(images), source, options));
        if (fitting.size() == 1) {
            ACCEL_TRY(unit.load());
        }
        const Image& image = unit.image();
        descriptions.insert(describe(image.format, image.target));
        for (const ImageKernel& kernel : image.kernels) {
            loaded.kernels_.add(kernel.symbol, unit);
        }
        for (const ImageGlobal& variable : image.globals) {
            loaded.globals_.add(variable.symbol, unit);
        }
    }
    loaded.kernels_.number_repeats();
    loaded.globals_.number_repeats();
    loaded.description_ = to_text("{}", fmt::join(descriptions, ", "));

    auto allocation = std::make_unique<Allocation>(
        memory, MemoryKind::device, [owned = std::move(units)]() mutable -> Result<> {
            owned.clear();
            return success();
        });
    allocation->is_module = true;
    loaded.allocation_ = memory.gate.share(std::move(allocation));
    return std::unique_ptr<ModuleCode>(new ForeignProgram(std::move(loaded)));
}

Result<std::shared_ptr<const LoadedKernel>>
ForeignProgram::kernel(std::string_view name, std::span<const Parameter> declared) const {
    ACCEL_TRY(const auto found, kernels_.find(name, "kernel", &Image::kernels));
    const auto [program, entry] = found;
    const auto bound = std::make_shared<LoadedKernel>(code_.kernels, code_.info);
    LoadedKernel& kernel = *bound;
    kernel.name = plain_name(entry->symbol);
    kernel.module = allocation_;
    kernel.required_block = entry->required_block;
    kernel.required_cluster = entry->required_cluster;
    ACCEL_TRY(kernel.parameters, match_signature(declared, *entry));
    ACCEL_TRY(kernel.handle, program->function(*entry));
    const auto [x, y, z] = entry->required_block;
    ACCEL_TRY(kernel.describe(program->description(),
                              static_cast<u32>(std::min<u64>(u64{x} * y * z, ~u32{0}))));
    return std::shared_ptr<const LoadedKernel>(bound);
}

Result<OwnedBytes> ForeignProgram::global(std::string_view name) const {
    ACCEL_TRY(const auto found, globals_.find(name, "global", &Image::globals));
    ACCEL_TRY(const auto region, found.first->global(*found.second));
    return OwnedBytes{allocation_, region.address, region.bytes};
}

Result<std::vector<LinkableImage>> LinkableImage::choose(const DeviceInfo& device,
                                                         std::span<const std::byte> bytes,
                                                         const std::string& name) {
    ACCEL_TRY(require(device.capabilities.linker, "linking", device));
    ACCEL_TRY(auto units, units_for(device, bytes, name));
    std::vector<LinkableImage> chosen;
    chosen.reserve(units.size());
    for (std::vector<Image>& images : units) {
        chosen.push_back({name, std::move(images.front())});
    }
    return chosen;
}

Result<std::vector<std::byte>> link(const DeviceCode& device,
                                    std::span<const std::shared_ptr<const LinkableImage>> images,
                                    JitOptions jit) {
    ACCEL_TRY(require(device.info.capabilities.linker, "linking", device.info));
    ACCEL_TRY(auto options, compiler_options(jit));
    if (images.empty()) {
        return fail(ErrorKind::invalid_argument, "there is nothing to link: add an input first");
    }
    std::vector<LinkerInput> inputs;
    inputs.reserve(images.size());
    for (const auto& input : images) {
        options = suited_to(input->image, options);
        inputs.push_back(
            {input->name, input->image.bytes, input->image.format == ImageFormat::ptx});
    }
    return device.pool.retrying([&] { return device.modules->link(inputs, options); });
}

} // namespace accel::detail
