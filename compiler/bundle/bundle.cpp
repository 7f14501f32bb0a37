// Joining a kernel file's parts, and its CPU form.
#include "bundle/cpu_form.hpp"
#include "bundle/object.hpp"
#include "checks/layout.hpp"
#include "commands.hpp"
#include "passes/passes.hpp"

#include <accel/detail/registry.hpp>

#include <llvm/Support/Path.h>

namespace accel::cc {
namespace {

/// Returns the kernel's position. A kernel inside an #if may be in some parts only.
u32 add_kernel(Manifest& manifest, const KernelManifest& kernel) {
    const auto known = std::ranges::find_if(manifest.kernels, [&](const KernelManifest& other) {
        return other.key == kernel.key && other.name_hash == kernel.name_hash;
    });
    const auto position = static_cast<u32>(known - manifest.kernels.begin());
    if (known == manifest.kernels.end()) {
        manifest.kernels.push_back(kernel);
    }
    return position;
}

void add_part(Manifest& manifest, Strings& images, const Part& part) {
    std::vector<EntryManifest> entries = part.entries;
    for (EntryManifest& entry : entries) {
        entry.kernel = add_kernel(manifest, part.kernels[entry.kernel]);
        // The CPU's code does not show where such a call leads.
        if ((entry.uses & calls_indirectly) != 0) {
            manifest.kernels[entry.kernel].cpu_uses = uses_text | uses_heap;
        }
        entry.uses &= ~calls_indirectly;
    }
    for (const ImageFile& file : part.images) {
        manifest.images.push_back({.kind = file.kind,
                                   .target = file.target,
                                   .has_source_lines = part.has_source_lines,
                                   .entries = entries});
        images.push_back(read_file(file.path));
    }
}

/// Returns the object of the variants, if the file is to have them.
Strings add_cpu_part(Manifest& manifest, CpuPart part, const Layouts& host_layouts) {
    // With no GPU's part, this one alone says what kernels there are.
    const bool is_alone = manifest.images.empty();
    try {
        check_layouts(host_layouts, part.layouts, part.kernels, "cpu");
    } catch (const Refusal&) {
        if (is_alone) {
            throw;
        }
        part.obstacle = "the two compilers disagree on the layout of a parameter in its file";
    }
    if (is_alone) {
        manifest.kernels = part.kernels;
    }
    if (!part.obstacle.empty()) {
        for (u32 kernel = 0; kernel < manifest.kernels.size(); ++kernel) {
            manifest.cpu_entries.push_back({.kernel = kernel, .obstacle = part.obstacle});
        }
        return {};
    }
    for (const auto& [entry, kernel] : llvm::zip(part.entries, part.kernels)) {
        entry.kernel = add_kernel(manifest, kernel);
    }
    manifest.cpu_entries = part.entries;
    return part.object.empty() ? Strings{} : Strings{part.object};
}

/// Refuses a lambda that only the host's pass has met.
void check_lambdas_exist(const Layouts& host, const Part& part, const std::string& file) {
    for (const KernelArguments& kernel : host.kernels) {
        if (find_kernel_in(part.kernels, kernel.key, 0) == nullptr) {
            throw Refusal(text("{0}: error: the host and {1} do not see the same lambdas\n"
                               "    Look for one inside an #if on a macro that only one of them "
                               "defines. That also "
                               "changes the later lambdas of its function.\n",
                               file, part.architecture));
        }
    }
}

/// A lambda's CPU form is host code, which may print unless it has shown that it calls nothing.
void find_services_of_lambdas(Manifest& manifest) {
    for (KernelManifest& kernel : manifest.kernels) {
        kernel.cpu_uses = uses_text;
    }
    for (const CpuEntryManifest& entry : manifest.cpu_entries) {
        manifest.kernels[entry.kernel].cpu_uses = entry.variants.empty() ? uses_text : 0;
    }
}

/// For each kernel, the symbol of its RecordGetter, or nothing if the CPU form lacks the kernel.
Strings find_records(const Manifest& manifest, const Layouts& host_layouts) {
    Strings symbols;
    for (const KernelManifest& kernel : manifest.kernels) {
        const KernelArguments* on_host =
            find_kernel_in(host_layouts.kernels, kernel.key, kernel.name_hash);
        symbols.push_back(on_host != nullptr ? record_symbol(kernel.key, on_host->name_hash) : "");
    }
    return symbols;
}

/// Returns the objects of the CPU form, with the other sources that the kernels need.
Strings find_cpu_services(const Settings& job, const HostCommand& host, Manifest& manifest,
                          const Strings& records, llvm::ArrayRef<StringRef> other_sources) {
    Strings objects{job["cpu_form"]};
    for (const StringRef source : other_sources) {
        objects.push_back(text("{0}/source_{1}.o", job["folder"], objects.size()));
        compile_for_cpu(job, host, source.str(), objects.back());
    }
    const CpuServices services(objects, job["cpu_runtime"]);
    for (const auto& [kernel, record] : llvm::zip(manifest.kernels, records)) {
        kernel.cpu_uses |= services.of(record);
    }
    return objects;
}

/// As the linker and objcopy read a file of arguments.
void write_arguments(const std::string& path, const Strings& words) {
    std::string lines;
    for (const std::string& word : words) {
        for (const char letter : word) {
            lines += llvm::isAlnum(letter) || !llvm::isASCII(letter) ? "" : "\\";
            lines += letter;
        }
        lines += '\n';
    }
    write_file(path, lines);
}

} // namespace

void build_bundle(const Settings& job, llvm::LLVMContext& context) {
    const std::string& folder = job["folder"];
    const HostCommand host(job["host_command"]);
    const Object cpu_form = open_object(job["cpu_form"]);
    const bool has_lambdas = !job["host_part"].empty();
    const Layouts host_layouts = has_lambdas ? read_record<Layouts>(job["host_part"])
                                             : read_host_layouts(*cpu_form.getBinary());

    Manifest manifest;
    manifest.file = llvm::sys::path::filename(job["file"]).str();
    manifest.compiler = "LLVM " LLVM_VERSION_STRING;
    Strings images;
    llvm::SetVector<StringRef> other_sources;
    std::vector<Part> parts;
    for (const std::string& path : job.list("parts")) {
        parts.push_back(read_record<Part>(path));
    }
    for (const Part& part : parts) {
        if (has_lambdas) {
            check_lambdas_exist(host_layouts, part, job["file"]);
        } else if (host_layouts.kernels.empty() && !part.kernels.empty()) {
            refuse("{0} has no debug information on its kernels' parameters, so their layout "
                   "cannot be checked. Does an option turn -g off, or is every ACCEL_KERNEL "
                   "inside an #if?",
                   job["cpu_form"]);
        }
        check_layouts(host_layouts, part.layouts, part.kernels, part.architecture);
        add_part(manifest, images, part);
        other_sources.insert(part.other_sources.begin(), part.other_sources.end());
    }

    Strings variants;
    if (const std::string& path = job["cpu_part"]; !path.empty()) {
        variants = add_cpu_part(manifest, read_record<CpuPart>(path), host_layouts);
    }

    Strings objects{job["cpu_form"]};
    Strings records;
    if (has_lambdas) {
        find_services_of_lambdas(manifest);
    } else {
        records = find_records(manifest, host_layouts);
        objects = find_cpu_services(job, host, manifest, records, other_sources.getArrayRef());
    }

    objects.push_back(folder + "/bundle.o");
    const llvm::Triple triple(llvm::Triple::getArchTypeName(cpu_form.getBinary()->getArch()),
                              "unknown", "linux", "gnu");
    write_file(objects.back(), bundle_as_object(manifest, images, records, triple, context));
    write_arguments(folder + "/ld.arguments",
                    objects + variants +
                        (job["is_linked_whole"] == "1" ? join_extern_shared(*cpu_form.getBinary())
                                                       : Strings{}));
    // The CPU form has debug information for this check's sake, whatever the user asked for.
    write_arguments(folder + "/objcopy.arguments",
                    host.has_debug_info ? Strings{} : Strings{"--strip-debug"});
}

} // namespace accel::cc
