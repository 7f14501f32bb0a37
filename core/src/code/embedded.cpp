#include "code/embedded.hpp"

namespace accel::detail {
namespace {

/// See accel/detail/registry.hpp.
constexpr const char* in_bounds_suffix = "_in_bounds";

ImageFormat format_of(const EmbeddedImage& image) {
    return image.is_ptx                                       ? ImageFormat::ptx
           : std::string_view(image.target).starts_with("sm") ? ImageFormat::cubin
                                                              : ImageFormat::code_object;
}

Result<const ImageKernel*> find_entry(const Image& image, const KernelRecord& record) {
    const std::string tag = to_text("8EntryTagILm{}E", record.key);
    const auto has_tag = [&](const ImageKernel& kernel) {
        return kernel.symbol.find(tag) != std::string::npos &&
               !kernel.symbol.ends_with(in_bounds_suffix);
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

Result<const Program*> EmbeddedKernels::load(const KernelFile& file) {
    std::unique_ptr<Program>& program = programs_[&file];
    if (!program) {
        const std::span<const EmbeddedImage> images(file.images, file.image_count);
        std::vector<Candidate> candidates;
        for (const EmbeddedImage& image : images) {
            candidates.push_back({format_of(image), image.target});
        }
        const std::string& architecture = device_.info.architecture;
        const std::string advice = to_text("Add {} to the CMake setting {}",
                                           architecture.substr(0, architecture.find(':')),
                                           device_.traits.architectures_setting);
        ACCEL_TRY(const auto ranked, rank_images(device_.info, candidates, file.name, advice));
        const auto image_at = [&](std::size_t at) -> Result<Image> {
            ACCEL_TRY(auto parsed, parse_images({images[at].begin, images[at].end}));
            return std::move(parsed.front());
        };
        ACCEL_TRY(program, Program::load_first(device_, ranked, image_at, {}));
    }
    return program.get();
}

Result<> EmbeddedKernels::bind(const KernelRecord& record, LoadedKernel& kernel) {
    const KernelFile& file = *record.file;
    kernel.name = record.name;
    kernel.parameters = {{0, 0, record.cpu.argument_bytes}};
    if (device_.modules == nullptr) {
        kernel.handle = reinterpret_cast<FunctionHandle>(const_cast<CpuKernel*>(&record.cpu));
        kernel.uses = uses_faults | (file.cpu_uses_text != nullptr ? uses_text : 0) |
                      (file.cpu_uses_heap != nullptr ? uses_heap : 0);
        return kernel.describe("cpu", record.max_threads);
    }
    ACCEL_TRY(const auto* program, load(file));
    ACCEL_TRY(const auto* entry, find_entry(program->image, record));
    ACCEL_TRY(kernel.handle, program->function(*entry));
    const u32 uses = file.images[program->chosen].uses;
    kernel.uses = uses_faults | (uses & ~orders_itself);
    kernel.may_start_early = (uses & orders_itself) != 0;
    ACCEL_TRY(kernel.describe(program->description(), record.max_threads));

    const auto& entries = program->image.kernels;
    const auto in_bounds =
        std::ranges::find(entries, entry->symbol + in_bounds_suffix, &ImageKernel::symbol);
    if (in_bounds != entries.end()) {
        ACCEL_TRY(kernel.in_bounds, program->function(*in_bounds));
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

std::string EmbeddedKernels::name_of(u32 number) {
    const std::lock_guard lock(mutex_);
    return number < kernels_.size() ? kernels_[number]->kernel.name : "(unknown)";
}

} // namespace accel::detail
