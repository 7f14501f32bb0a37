// NVIDIA machine code: an ELF file whose .nv.* sections hold lists of attributes.
#include "code/image/elf.hpp"
#include "code/image/formats.hpp"

#include <algorithm>
#include <map>

namespace accel::detail::image {
namespace {

constexpr unsigned symbol_is_kernel = 0x10; // in st_other
constexpr unsigned cuda_object = 13;        // a variable's symbol type before linking

// Attributes of .nv.info.<kernel>. The second serves kernels with over 4 KiB of parameters.
constexpr std::uint8_t parameter_info = 0x17;
constexpr std::uint8_t large_parameter_info = 0x45;
constexpr std::uint8_t required_threads = 0x10;
constexpr std::uint8_t blocks_per_cluster = 0x3d;
// An attribute of .nv.info.
constexpr std::uint8_t register_count = 0x2f;
// An attribute of .nv.compat.
constexpr std::uint8_t accelerated_target = 0x09;

struct Attribute {
    std::uint8_t format;
    std::uint8_t id;
    /// The value itself, or the size of the payload that follows.
    std::uint16_t value;
};

struct ParameterInfo {
    std::uint32_t index;
    std::uint16_t ordinal;
    std::uint16_t offset;
    std::uint32_t size_and_flags;
};

template <class Visit>
void for_each_attribute(Bytes list, Visit visit) {
    constexpr std::uint8_t format_with_payload = 4;
    for (std::size_t at = 0; at < list.size();) {
        const auto attribute = read<Attribute>(list, at, "an attribute");
        const std::size_t size = attribute.format == format_with_payload ? attribute.value : 0;
        visit(attribute, slice(list, at + sizeof attribute, size, "an attribute"));
        at += sizeof attribute + size;
    }
}

std::vector<std::uint32_t> parameter_sizes(Bytes info) {
    std::vector<std::pair<std::size_t, std::uint32_t>> listed;
    for_each_attribute(info, [&](Attribute attribute, Bytes payload) {
        if (attribute.id == parameter_info || attribute.id == large_parameter_info) {
            const auto parameter = read<ParameterInfo>(payload, 0, "a parameter");
            const auto size = attribute.id == parameter_info ? parameter.size_and_flags >> 18
                                                             : parameter.size_and_flags & 0xffff;
            append(listed, {parameter.ordinal, size}, "parameters");
        }
    });
    std::sort(listed.begin(), listed.end());
    std::vector<std::uint32_t> sizes;
    for (const auto& [ordinal, size] : listed) {
        if (ordinal != sizes.size()) {
            damaged("a kernel's parameter is missing or is listed twice");
        }
        sizes.push_back(size);
    }
    return sizes;
}

RequiredSize required_size(Bytes info, std::uint8_t id) {
    RequiredSize size{};
    for_each_attribute(info, [&](Attribute attribute, Bytes payload) {
        if (attribute.id == id) {
            size = read<RequiredSize>(payload, 0, "a kernel's required size");
            for (auto& extent : size) {
                extent = std::max(required_extent(extent), 1U);
            }
        }
    });
    return size;
}

using SectionsByName = std::map<std::string_view, Bytes>;

/// By the position of each kernel's symbol.
std::map<std::size_t, std::uint32_t> register_counts(const SectionsByName& sections) {
    std::map<std::size_t, std::uint32_t> counts;
    if (const auto info = sections.find(".nv.info"); info != sections.end()) {
        for_each_attribute(info->second, [&](Attribute attribute, Bytes payload) {
            if (attribute.id == register_count) {
                const auto pair =
                    read<std::array<std::uint32_t, 2>>(payload, 0, "a register count");
                counts[pair[0]] = pair[1];
            }
        });
    }
    return counts;
}

std::string target_of(const Elf64_Ehdr& header, const SectionsByName& sections) {
    const unsigned abi = header.e_ident[EI_ABIVERSION];
    if (abi != 7 && abi != 8) {
        reject("the cubin has ELF ABI version {}, and accel reads 7 and 8; load its PTX instead",
               abi);
    }
    const auto number = (abi == 7 ? header.e_flags : header.e_flags >> 8) & 0xff;
    // CUDA 12 marks an "a" target in the flags, and CUDA 13 in a section.
    bool accelerated = (header.e_flags & (abi == 7 ? 0x800U : 0x8U)) != 0;
    if (const auto compat = sections.find(".nv.compat"); compat != sections.end()) {
        for_each_attribute(compat->second, [&](Attribute attribute, Bytes) {
            accelerated |= attribute.id == accelerated_target && attribute.value != 0;
        });
    }
    return to_text("sm_{}{}", number, accelerated ? "a" : "");
}

bool is_variable(const Symbol& symbol) {
    const auto home = symbol.section->name;
    // Constant bank 3 is the program's; the others hold parameters and the compiler's tables.
    return (symbol.type == STT_OBJECT || symbol.type == cuda_object) &&
           (home == ".nv.global" || home == ".nv.global.init" || home == ".nv.constant3") &&
           !is_string_literal(symbol.name);
}

/// printf, the heap, and the reserved names behind assert and the device runtime.
bool is_the_drivers(std::string_view function) {
    return function == "vprintf" || function == "vfprintf" || function == "malloc" ||
           function == "free" || function.starts_with("__") || function.starts_with("cuda") ||
           function.starts_with("cnp");
}

} // namespace

Image parse_cubin(Bytes file) {
    const Elf elf(file);
    if (elf.header().e_machine != EM_CUDA) {
        damaged("what should be a cubin is for another machine");
    }
    SectionsByName sections;
    for (const auto& section : elf.sections()) {
        sections.emplace(section.name, section.bytes);
    }

    Image image;
    image.format = ImageFormat::cubin;
    image.target = target_of(elf.header(), sections);
    image.relocatable = elf.header().e_type == ET_REL;
    Budget budget(file.size(), "its kernels' attributes overlap");
    auto registers = register_counts(sections);
    const std::vector<Symbol> symbols = elf.symbols(SHT_SYMTAB);
    for (const auto& symbol : symbols) {
        if (symbol.section == nullptr) {
            if (symbol.type == STT_FUNC && !is_the_drivers(symbol.name)) {
                image.imports.emplace_back(symbol.name);
            }
            continue;
        }
        if (symbol.type == STT_FUNC && (symbol.other & symbol_is_kernel) != 0) {
            const auto info = sections.find(to_text(".nv.info.{}", symbol.name));
            if (info == sections.end()) {
                damaged(to_text("kernel '{}' has no attributes", excerpt(symbol.name)));
            }
            budget.spend(info->second.size());
            image.kernels.push_back(
                {std::string(symbol.name), parameter_sizes(info->second),
                 required_size(info->second, required_threads),
                 required_size(info->second, blocks_per_cluster),
                 registers[static_cast<std::size_t>(&symbol - symbols.data())]});
        } else if (is_variable(symbol)) {
            image.globals.push_back({std::string(symbol.name), symbol.size});
        }
    }
    image.bytes.assign(file.begin(), file.end());
    return image;
}

} // namespace accel::detail::image
