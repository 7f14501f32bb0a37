#include "code/embedded.hpp"

namespace accel::detail {
namespace {

Result<FunctionHandle> function_named(const Program& program, const std::string& symbol) {
    const auto& kernels = program.image.kernels;
    const auto found = std::ranges::find(kernels, symbol, &ImageKernel::symbol);
    if (found == kernels.end()) {
        return fail(ErrorKind::invalid_image, "the {} lacks {}, which its manifest lists",
                    program.description(), symbol);
    }
    return program.function(*found);
}

FunctionHandle handle_of(const CpuKernel& kernel) {
    return reinterpret_cast<FunctionHandle>(const_cast<CpuKernel*>(&kernel));
}

} // namespace

const EmbeddedKernels::Bound* EmbeddedKernels::known(const KernelRecord& record) {
    const std::lock_guard lock(mutex_);
    const auto found = by_record_.find(&record);
    return found != by_record_.end() ? found->second : nullptr;
}

Result<EmbeddedKernels::File*> EmbeddedKernels::open(const KernelFile& file) {
    if (file.bundle != nullptr && !files_.contains(&file)) {
        ACCEL_TRY(Bundle bundle, read_bundle(file.bundle));
        files_[&file].bundle = std::move(bundle);
    }
    File& opened = files_[&file];
    if (file.has_globals && !opened.globals) {
        opened.globals = std::make_shared<Allocation>(memory_, MemoryKind::device, nullptr);
        opened.globals->is_module = true;
    }
    return &opened;
}

Result<const Program*> EmbeddedKernels::load(File& file, const char* name) {
    if (!file.program) {
        const std::vector<ImageManifest>& images = file.bundle.manifest.images;
        std::vector<Candidate> candidates;
        CompilerOptions options;
        for (const ImageManifest& image : images) {
            candidates.push_back({format_of(image.kind), image.target});
            options.line_info |= image.has_source_lines;
        }
        const std::string& architecture = device_.info.architecture;
        const std::string advice = to_text("Add {} to the CMake setting {}",
                                           architecture.substr(0, architecture.find(':')),
                                           device_.traits.architectures_setting);
        ACCEL_TRY(const auto ranked, rank_images(device_.info, candidates, name, advice));
        const auto image_at = [&](std::size_t at) -> Result<Image> {
            ACCEL_TRY(auto parsed, parse_images(file.bundle.images[at]));
            return std::move(parsed.front());
        };
        ACCEL_TRY(file.program, Program::load_first(device_, ranked, image_at, options));
    }
    return file.program.get();
}

Result<> EmbeddedKernels::add_cpu_variants(const KernelFile& source, const Manifest& manifest,
                                           const KernelManifest* listed, LoadedKernel& kernel) {
    const CpuKernel* code = source.cpu_variants;
    for (const CpuEntryManifest& entry : manifest.cpu_entries) {
        for (const auto& [variant, vector_bits] : entry.variants) {
            // A kernel's variants all have one condition, so only the widest would be taken.
            if (&manifest.kernels[entry.kernel] == listed && !settings_.is_off &&
                vector_bits <= device_.traits.vector_bits) {
                return kernel.add_variant(variant, handle_of(*code), settings_);
            }
            ++code;
        }
    }
    return success();
}

Result<> EmbeddedKernels::bind(const KernelRecord& record, LoadedKernel& kernel) {
    const KernelFile& source = *record.file;
    ACCEL_TRY(File * file, open(source));
    const Manifest& manifest = file->bundle.manifest;
    const KernelManifest* listed = find_kernel_in(manifest.kernels, record.key, record.name_hash);
    kernel.name = record.name;
    if (listed != nullptr && listed->is_lambda) {
        kernel.name = listed->name;
        kernel.captured_addresses = listed->addresses;
    }
    // Only the manifest knows of __launch_bounds__.
    const u32 bound = listed != nullptr ? listed->max_threads : record.max_threads;
    kernel.module = file->globals;
    kernel.variants.reports = settings_.reports;
    kernel.parameters = {{0, 0, record.cpu.argument_bytes}};
    if (device_.modules == nullptr) {
        kernel.handle = handle_of(record.cpu);
        const u32 of_file = (source.cpu_uses_text != nullptr ? uses_text : 0) |
                            (source.cpu_uses_heap != nullptr ? uses_heap : 0);
        kernel.uses = uses_faults | (listed != nullptr ? listed->cpu_uses & of_file : of_file);
        ACCEL_TRY(kernel.describe("cpu", bound));
        return add_cpu_variants(source, manifest, listed, kernel);
    }

    ACCEL_TRY(const auto* program, load(*file, source.name));
    const std::vector<EntryManifest>& entries = manifest.images[program->chosen].entries;
    const auto entry = std::ranges::find_if(entries, [&](const EntryManifest& each) {
        return &manifest.kernels[each.kernel] == listed;
    });
    if (entry == entries.end()) {
        return fail(ErrorKind::invalid_image,
                    "{} is missing from the GPU code of {}: is its ACCEL_KERNEL inside an #if?",
                    record.name, source.name);
    }
    ACCEL_TRY(kernel.handle, function_named(*program, entry->symbol));
    kernel.uses = uses_faults | entry->uses;
    kernel.may_start_early = entry->may_start_early;
    ACCEL_TRY(kernel.describe(program->description(), bound));
    if (!settings_.is_off) {
        for (const VariantManifest& variant : entry->variants) {
            ACCEL_TRY(const FunctionHandle handle, function_named(*program, variant.symbol));
            ACCEL_TRY(kernel.add_variant(variant, handle, settings_));
        }
    }
    return stack_.make_room_for_frame(kernel.attributes.local_bytes);
}

Result<const EmbeddedKernels::Bound*> EmbeddedKernels::find_or_bind(const KernelRecord& record) {
    if (const Bound* bound = known(record)) {
        return bound;
    }
    // Records are known by address, so the library that holds one must stay.
    pin_library_of(&record);
    const std::lock_guard loading(loading_);
    if (const Bound* bound = known(record)) {
        return bound;
    }
    auto bound = std::make_unique<Bound>(record, device_);
    ACCEL_TRY(bind(record, bound->kernel));

    const std::lock_guard lock(mutex_);
    bound->kernel.number = static_cast<u32>(kernels_.size());
    return by_record_[&record] = kernels_.emplace_back(std::move(bound)).get();
}

Result<OwnedBytes> EmbeddedKernels::find_global(const KernelRecord& record, std::size_t bytes,
                                                const std::shared_ptr<void>& device) {
    ACCEL_TRY(find(record));
    const std::lock_guard loading(loading_);
    const File& file = files_.at(record.file);
    if (!file.program) {
        return OwnedBytes{{device, file.globals.get()}, record.global.address, bytes};
    }
    const auto& globals = file.program->image.globals;
    const auto found = std::ranges::find(globals, to_text("{}{}", global_prefix, record.key),
                                         &ImageGlobal::symbol);
    if (found == globals.end() || found->bytes != bytes) {
        return fail(ErrorKind::invalid_image,
                    "the GPU code of {} lacks a variable {} of {} bytes: does an #if change it?",
                    record.file->name, record.name, bytes);
    }
    ACCEL_TRY(const Region region, file.program->global(*found));
    return OwnedBytes{{device, file.globals.get()}, region.address, bytes};
}

std::string EmbeddedKernels::name_of(u32 number) {
    const std::lock_guard lock(mutex_);
    return number < kernels_.size() ? kernels_[number]->kernel.name : "(unknown)";
}

} // namespace accel::detail
