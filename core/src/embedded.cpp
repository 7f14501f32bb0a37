#include "embedded.hpp"

#include "registry.hpp"
#include "services.hpp"

namespace accel::detail {
namespace {

/// See registry.hpp.
constexpr const char* twin_suffix = "_in_bounds";

ImageFormat format_of(const EmbeddedImage& image) {
    return image.is_ptx                                       ? ImageFormat::ptx
           : std::string_view(image.target).starts_with("sm") ? ImageFormat::cubin
                                                              : ImageFormat::code_object;
}

Result<const ImageKernel*> find_entry(const Image& image, const KernelRecord& record) {
    const std::string tag = to_text("8EntryTagILm{}E", record.key);
    const auto has_tag = [&](const ImageKernel& kernel) {
        return kernel.symbol.find(tag) != std::string::npos &&
               !kernel.symbol.ends_with(twin_suffix);
    };
    const auto entry = std::ranges::find_if(image.kernels, has_tag);
    if (entry == image.kernels.end()) {
        return fail(ErrorKind::invalid_image,
                    "{} is missing from the GPU code of {}: is its ACCEL_KERNEL inside an #if?",
                    record.name, record.file->name);
    }
    if (std::ranges::count_if(image.kernels, has_tag) > 1) {
        return fail(ErrorKind::invalid_image,
                    "two kernels in {} are declared as ACCEL_KERNEL({}) on one line: give each its "
                    "own line, or its qualified name",
                    record.file->name, record.name);
    }
    if (entry->parameters !=
        std::vector{static_cast<u32>(record.cpu.argument_bytes), u32{sizeof(LaunchHeader)}}) {
        return fail(ErrorKind::invalid_image,
                    "the parameters of {} take {} bytes on the host but {} on the GPU: look for a "
                    "long double, or a member inside an #if",
                    record.name, record.cpu.argument_bytes,
                    entry->parameters.empty() ? 0 : entry->parameters[0]);
    }
    return &*entry;
}

} // namespace

const EmbeddedKernels::Bound* EmbeddedKernels::known(const KernelRecord& record) {
    const std::lock_guard lock(mutex_);
    const auto found = by_record_.find(&record);
    return found != by_record_.end() ? found->second : nullptr;
}

Result<const LoadedImage*> EmbeddedKernels::load(const KernelFile& file) {
    std::unique_ptr<LoadedImage>& loaded = images_[&file];
    if (!loaded) {
        const std::span<const EmbeddedImage> images(file.images, file.image_count);
        std::vector<Candidate> candidates;
        for (const EmbeddedImage& image : images) {
            candidates.push_back({format_of(image), image.target});
        }
        const DeviceInfo& info = device_.info();
        const std::string advice = to_text("Add {} to the CMake setting ACCEL_{}_ARCHITECTURES",
                                           info.architecture.substr(0, info.architecture.find(':')),
                                           info.backend == Backend::cuda ? "CUDA" : "HIP");
        ACCEL_TRY(const auto ranked, rank_images(info, candidates, file.name, advice));
        const auto image_at = [&](std::size_t at) -> Result<Image> {
            ACCEL_TRY(auto parsed, parse_images({images[at].begin, images[at].end}));
            return std::move(parsed.front());
        };
        ACCEL_TRY(loaded, LoadedImage::load_first(device_, ranked, image_at, {}));
    }
    return loaded.get();
}

Result<> EmbeddedKernels::bind(const KernelRecord& record, FunctionState& function) {
    const KernelFile& file = *record.file;
    if (device_.info().backend == Backend::cpu) {
        function.handle = reinterpret_cast<FunctionHandle>(const_cast<CpuKernel*>(&record.cpu));
        function.uses = uses_faults | (file.cpu_uses_text != nullptr ? uses_text : 0) |
                        (file.cpu_uses_heap != nullptr ? uses_heap : 0);
        return function.describe("cpu", record.max_threads);
    }
    ACCEL_TRY(const auto* loaded, load(file));
    ACCEL_TRY(const auto* entry, find_entry(loaded->image, record));
    ACCEL_TRY(function.handle, device_.driver().function(loaded->handle, entry->symbol.c_str()));
    const u32 uses = file.images[loaded->chosen].uses;
    function.uses = uses_faults | (uses & ~orders_itself);
    function.may_start_early = (uses & orders_itself) != 0;
    ACCEL_TRY(function.describe(describe(loaded->image.format, loaded->image.target),
                                record.max_threads));

    const std::string twin = entry->symbol + twin_suffix;
    if (std::ranges::count(loaded->image.kernels, twin, &ImageKernel::symbol) != 0) {
        ACCEL_TRY(function.in_bounds, device_.driver().function(loaded->handle, twin.c_str()));
    }
    return device_.make_room_for_frame(function.attributes.local_bytes);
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
    auto bound = std::make_unique<Bound>();
    bound->record = &record;
    bound->function.device = &device_;
    bound->function.name = record.name;
    ACCEL_TRY(bind(record, bound->function));

    const std::lock_guard lock(mutex_);
    bound->function.number = static_cast<u32>(functions_.size());
    return by_record_[&record] = functions_.emplace_back(std::move(bound)).get();
}

std::string EmbeddedKernels::name_of(u32 number) {
    const std::lock_guard lock(mutex_);
    return number < functions_.size() ? functions_[number]->function.name : "(unknown)";
}

} // namespace accel::detail
