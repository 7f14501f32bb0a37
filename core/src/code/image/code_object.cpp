// AMD machine code: an ELF shared object with a metadata note, as LLVM's AMDGPUUsage describes.
#include "code/image/amd_metadata.hpp"
#include "code/image/elf.hpp"
#include "code/image/formats.hpp"

#include <set>

namespace accel::detail::image {
namespace {

constexpr unsigned os_abi_hsa = 64;
constexpr std::uint32_t note_metadata = 32;
constexpr std::string_view note_owner{"AMDGPU\0", 7};

int version_of(const Elf64_Ehdr& header) {
    if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != os_abi_hsa) {
        reject("the code object is not for AMD's HSA runtime; build it for amdgcn-amd-amdhsa");
    }
    const int version = header.e_ident[EI_ABIVERSION] + 2;
    if (version < 4 || version > 6) {
        reject("the code object has version {}, and accel reads 4 to 6; build it with "
               "-mcode-object-version=5",
               version);
    }
    if (header.e_type != ET_DYN) {
        reject("the code object is not linked; link it with ld.lld -shared");
    }
    if (header.e_phnum == 0 || header.e_shnum == 0) {
        damaged("the code object has no segments or no sections");
    }
    return version;
}

std::uint64_t padded(std::uint64_t size) { return (size + 3) / 4 * 4; }

AmdMetadata metadata_of(const Elf& elf, Budget budget) {
    AmdMetadata metadata;
    bool has_note = false;
    for (const auto& section : elf.sections()) {
        if (section.header.sh_type != SHT_NOTE) {
            continue;
        }
        budget.spend(section.bytes.size());
        for (std::uint64_t at = 0; at < section.bytes.size();) {
            const auto note = read<Elf64_Nhdr>(section.bytes, at, "a note");
            at += sizeof note;
            const auto owner = as_text(slice(section.bytes, at, note.n_namesz, "a note"));
            at += padded(note.n_namesz);
            const auto content = slice(section.bytes, at, note.n_descsz, "a note");
            at += padded(note.n_descsz);
            if (note.n_type == note_metadata && owner == note_owner) {
                read_amd_metadata(content, metadata);
                has_note = true;
            }
        }
    }
    if (!has_note) {
        damaged("the metadata note is missing");
    }
    return metadata;
}

/// The loader goes by the flags, and code from an assembler often names no target in its metadata.
/// For a newer processor than accel knows, this is the end of "amdgcn-amd-amdhsa--gfx90a:xnack-".
std::string target_of(std::uint32_t flags, const AmdMetadata& metadata) {
    if (auto known = amd_target_of(flags); !known.empty()) {
        return known;
    }
    const auto start = metadata.target.find("-gfx");
    if (start == std::string_view::npos) {
        reject("the code object is for processor {:#x}, which accel does not know; add "
               "amdhsa.target to its metadata",
               flags & 0xff);
    }
    const auto target = metadata.target.substr(start + 1);
    if (target.size() > 64 || target.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-") !=
                                  std::string_view::npos) {
        damaged("the target's name is malformed");
    }
    return std::string(target);
}

/// The loader finds the bytes of a symbol through its section.
void check_placement(const Symbol& symbol) {
    const auto& home = symbol.section->header;
    const auto offset = symbol.address - home.sh_addr;
    if (offset > home.sh_size || symbol.size > home.sh_size - offset) {
        damaged(to_text("'{}' lies outside its section", excerpt(symbol.name)));
    }
}

} // namespace

Image parse_code_object(Bytes file) {
    Image image;
    image.format = ImageFormat::code_object;
    image.version = version_of(elf_header(file));
    const Elf elf(file);
    auto metadata = metadata_of(elf, Budget(file.size(), "its notes overlap"));
    image.target = target_of(elf.header().e_flags, metadata);

    std::set<std::string_view> descriptors;
    for (const auto& symbol : elf.symbols(SHT_DYNSYM)) {
        if (symbol.type != STT_OBJECT || symbol.section == nullptr) {
            continue;
        }
        check_placement(symbol);
        if (symbol.name.ends_with(".kd")) {
            descriptors.insert(symbol.name);
        } else if (!symbol.name.starts_with("__hip_cuid_")) { // clang's mark of a source file
            image.globals.push_back({std::string(symbol.name), symbol.size});
        }
    }
    for (auto& kernel : metadata.kernels) {
        if (!descriptors.contains(kernel.descriptor)) {
            damaged(to_text("kernel '{}' has no descriptor", excerpt(kernel.signature.symbol)));
        }
        image.kernels.push_back(std::move(kernel.signature));
    }
    image.bytes.assign(file.begin(), file.end());
    return image;
}

} // namespace accel::detail::image
