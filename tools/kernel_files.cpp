// `accel inspect` for a program or a library that has kernels of accel's own.
#include "kernel_files.hpp"

#include <accel/detail/registry.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace accel::tool {
namespace {

using detail::KernelManifest;
using detail::ParameterManifest;

std::vector<std::string_view> services_in(std::uint32_t uses) {
    std::vector<std::string_view> names;
    for (const auto& [flag, name] :
         {std::pair(detail::uses_text, "text"), {detail::uses_heap, "heap"}}) {
        if ((uses & flag) != 0) {
            names.emplace_back(name);
        }
    }
    return names;
}

std::string_view name_of(detail::ParameterKind kind) {
    constexpr std::array names{"value", "span", "pointer", "host function"};
    return static_cast<std::size_t>(kind) < names.size() ? names.at(static_cast<std::size_t>(kind))
                                                         : "unknown";
}

std::string_view name_of(detail::Fate fate) {
    constexpr std::array names{"removed", "hoisted", "deferred", "kept"};
    return static_cast<std::size_t>(fate) < names.size() ? names.at(static_cast<std::size_t>(fate))
                                                         : "unknown";
}

Result<KernelFile> read_kernel_file(detail::Bundle& bundle) {
    KernelFile file{std::move(bundle.manifest), {}};
    for (const KernelManifest& kernel : file.manifest.kernels) {
        file.forms.push_back({{.image = "cpu", .uses = kernel.cpu_uses}});
    }
    for (const detail::CpuEntryManifest& entry : file.manifest.cpu_entries) {
        KernelForm& form = file.forms[entry.kernel].front();
        for (const detail::CpuVariantManifest& each : entry.variants) {
            form.variants.push_back({each.variant.name});
        }
        form.checks = entry.checks;
        form.obstacle = entry.obstacle;
    }
    for (std::size_t i = 0; i < bundle.images.size(); ++i) {
        const detail::ImageManifest& listed = file.manifest.images[i];
        ACCEL_TRY(const auto parsed, detail::parse_images(bundle.images[i]));
        std::map<std::string_view, std::uint32_t> registers;
        for (const detail::ImageKernel& kernel : parsed.front().kernels) {
            registers[kernel.symbol] = kernel.registers;
        }
        for (const detail::EntryManifest& entry : listed.entries) {
            std::vector<VariantForm> variants;
            variants.reserve(entry.variants.size());
            for (const detail::VariantManifest& variant : entry.variants) {
                variants.push_back({variant.name, variant.factor, registers[variant.symbol]});
            }
            file.forms[entry.kernel].push_back(
                {detail::describe(parsed.front().format, parsed.front().target), entry.symbol,
                 entry.uses, registers[entry.symbol], variants, entry.checks});
        }
    }
    return file;
}

std::string registers_text(std::uint32_t count) {
    return count != 0 ? fmt::format(", {} registers", count) : "";
}

std::string form_text(const KernelForm& form) {
    const auto services = services_in(form.uses);
    std::string text = fmt::format(
        "    {}: {}{}", printable(form.image),
        services.empty() ? "no services" : fmt::format("uses {}", fmt::join(services, " and ")),
        registers_text(form.registers));
    for (const VariantForm& variant : form.variants) {
        text += fmt::format(
            "; {} form{}{}", printable(variant.name),
            variant.factor != 1 ? fmt::format(" of {} threads in one", variant.factor) : "",
            registers_text(variant.registers));
    }
    if (!form.obstacle.empty()) {
        text += "\n      no variant, as " + printable(form.obstacle);
    }
    return text + "\n";
}

std::string checks_text(const std::vector<detail::CheckManifest>& checks) {
    std::map<detail::Fate, std::map<std::string, std::vector<std::uint32_t>>> lines;
    for (const detail::CheckManifest& check : checks) {
        lines[check.fate][check.file].push_back(check.line);
    }
    std::string text;
    for (const auto& [fate, files] : lines) {
        for (const auto& [file, numbers] : files) {
            text += fmt::format("      checks {} at {}:{}\n", name_of(fate), printable(file),
                                fmt::join(numbers, ", "));
        }
    }
    return text;
}

Json parameter_json(const ParameterManifest& parameter) {
    const bool has_element = parameter.leads_to_elements();
    return Json::object({{"name", parameter.name},
                         {"type", parameter.type},
                         {"kind", name_of(parameter.kind)},
                         {"bytes", parameter.bytes},
                         {"element", has_element ? Json::object({{"type", parameter.element},
                                                                 {"bytes", parameter.element_bytes},
                                                                 {"const", parameter.is_const}})
                                                 : Json::null()}});
}

Json variant_json(const VariantForm& variant) {
    return Json::object({{"name", variant.name},
                         {"threads_in_one", variant.factor},
                         {"registers", variant.registers != 0 ? variant.registers : Json::null()}});
}

Json check_json(const detail::CheckManifest& check) {
    return Json::object(
        {{"file", check.file}, {"line", check.line}, {"fate", name_of(check.fate)}});
}

Json form_json(const KernelForm& form) {
    return Json::object({{"image", form.image},
                         {"symbol", form.symbol.empty() ? Json::null() : form.symbol},
                         {"registers", form.registers != 0 ? form.registers : Json::null()},
                         {"services", Json::array(services_in(form.uses), std::identity())},
                         {"variants", Json::array(form.variants, variant_json)},
                         {"checks", Json::array(form.checks, check_json)}});
}

} // namespace

Result<std::vector<KernelFile>> find_kernel_files(std::span<const std::byte> program) {
    ACCEL_TRY(const auto section, detail::find_section(program, detail::bundle_section));
    ACCEL_TRY(auto bundles, detail::read_bundles(section));
    std::vector<KernelFile> files;
    for (detail::Bundle& bundle : bundles) {
        ACCEL_TRY(files.emplace_back(), read_kernel_file(bundle));
    }
    return files;
}

std::string kernel_file_text(const KernelFile& file) {
    const detail::Manifest& manifest = file.manifest;
    std::string text =
        fmt::format("{}, built with {}\n", printable(manifest.file), printable(manifest.compiler));
    for (std::size_t i = 0; i < manifest.kernels.size(); ++i) {
        const KernelManifest& kernel = manifest.kernels[i];
        std::vector<std::string> parameters;
        parameters.reserve(kernel.parameters.size());
        for (const ParameterManifest& parameter : kernel.parameters) {
            parameters.push_back(parameter.declaration());
        }
        text += "  kernel " +
                printable(fmt::format("{}({})", kernel.name, fmt::join(parameters, ", ")));
        text += fmt::format("\n    at {}:{}", printable(kernel.file), kernel.line);
        if (kernel.max_threads != 0) {
            text += fmt::format(", for blocks of at most {} threads", kernel.max_threads);
        }
        text += "\n";
        // Forms with the same checks share one list, which follows the last of them.
        const std::vector<KernelForm>& forms = file.forms[i];
        for (auto form = forms.begin(); form != forms.end(); ++form) {
            text += form_text(*form);
            if (form + 1 == forms.end() || form[1].checks != form->checks) {
                text += checks_text(form->checks);
            }
        }
    }
    return manifest.kernels.empty() ? text + "  no kernels\n" : text;
}

Json kernel_file_json(const KernelFile& file) {
    const std::vector<KernelManifest>& kernels = file.manifest.kernels;
    const auto kernel_json = [&](const KernelManifest& kernel) {
        const auto& forms = file.forms[static_cast<std::size_t>(&kernel - kernels.data())];
        return Json::object(
            {{"name", kernel.name},
             {"file", kernel.file},
             {"line", kernel.line},
             {"max_threads", kernel.max_threads != 0 ? kernel.max_threads : Json::null()},
             {"parameters", Json::array(kernel.parameters, parameter_json)},
             {"forms", Json::array(forms, form_json)}});
    };
    return Json::object({{"name", file.manifest.file},
                         {"compiler", file.manifest.compiler},
                         {"kernels", Json::array(kernels, kernel_json)}});
}

} // namespace accel::tool
